"""A copy of project/ outside the checkout, built as the manual says."""

import os
import shutil
from pathlib import Path

from samples import find_sample
from support import CommandTest, run

GXX = os.environ["LAMBENT_GXX"]


def manual(words: str) -> str:
    return find_sample("building.md", words).code


class ProjectTest(CommandTest):
    def copy_project(self) -> None:
        self.source = self.folder / self._testMethodName / "my project"
        self.binary = self.source.with_name("my build")
        shutil.copytree(Path(__file__).parent / "project", self.source)

    def configure(self, get_lambent: str, *options: str, generator: str = "Ninja", compiler: str = GXX) -> None:
        self.copy_project()
        (self.source / "get.cmake").write_text(get_lambent)
        settings = (f"-DCMAKE_CXX_COMPILER={compiler}", "-DGET_LAMBENT=get.cmake", *options)
        self.succeeds(run("cmake", "-S", self.source, "-B", self.binary, "-G", generator, *settings))

    def make(self, *targets: str, **variables: str) -> str:
        return self.succeeds(run("cmake", "--build", self.binary, "--target", *targets, **variables))

    def expect_on_cpu(self, program: Path, output: str, **variables: str) -> None:
        """Without the plugin's code, a launch on a device that is named fails."""
        self.assertEqual(self.succeeds(run(program, LAMBENT_DEVICE="cpu", **variables)), output + "\n")
