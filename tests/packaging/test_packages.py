"""The Debian packages, installed by dpkg into a root of their own."""

import shutil
import sys
import unittest

from support import BUILD, LLVM, run
from user_project import ProjectTest, manual


class Packages(ProjectTest):
    def install(self, package):
        forces = "--force-not-root,depends,script-chrootless,bad-path"
        self.succeeds(run("dpkg", f"--root={self.root}", "--log=/dev/null", forces, "--unpack", package))

    def test_a_program_builds_with_both_and_runs_with_one(self):
        self.succeeds(run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder))
        development, runtime = sorted(self.folder.glob("*.deb"))
        self.assertRegex(
            self.succeeds(run("dpkg-deb", "-f", development, "Depends")), f"lambent-runtime .*clang-{LLVM}"
        )
        needs = self.succeeds(run("dpkg-deb", "-f", runtime, "Depends"))
        self.assertIn("libtbb", needs)
        self.assertNotRegex(needs, "llvm|clang|cuda")

        self.root = self.folder / "root"
        (self.root / "var" / "lib" / "dpkg").mkdir(parents=True)
        self.install(runtime)
        runtime_only = shutil.copytree(self.root / "usr", self.folder / "runtime only", symlinks=True)
        self.install(development)
        self.configure(manual("find_package").splitlines()[0], f"-DCMAKE_PREFIX_PATH={self.root / 'usr'}")
        self.make("solver")
        shutil.rmtree(self.root)
        self.expect_on_cpu(self.binary / "solver", "12 from g++", LD_LIBRARY_PATH=str(runtime_only / "lib"))
        self.succeeds(run(runtime_only / "bin" / "lambent", "selftest", "cpu"))


if __name__ == "__main__":
    if not shutil.which("dpkg"):
        sys.exit(77)
    unittest.main()
