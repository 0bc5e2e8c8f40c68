"""FetchContent from a git URL, in a g++ project whose own settings would break the plugin."""

import re
import shutil
import unittest

from support import ROOT, run
from user_project import ProjectTest, manual

PARTS = ("cmake", "common", "compiler", "docs", "include", "runtime", "tools")


class Fetched(ProjectTest):
    def test_the_project_builds_lambent_and_then_its_program(self):
        repository = self.folder / "lambent"
        for part in PARTS:
            shutil.copytree(ROOT / part, repository / part)
        for name in ("CMakeLists.txt", "README.md"):
            shutil.copy(ROOT / name, repository)
        git = ("git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.invalid")
        for command in ("init --initial-branch=main", "add .", "commit --no-gpg-sign -m Lambent"):
            self.succeeds(run(*git, *command.split()))

        fetch = re.sub(r"GIT_REPOSITORY \S+", f"GIT_REPOSITORY {repository.as_uri()}", manual("FetchContent"))
        flags = "-DCMAKE_CXX_FLAGS=-fsanitize=address -D_GLIBCXX_DEBUG"
        # Optimising Lambent a second time would take a quarter of the suite's time.
        launcher = self.folder / "unoptimised"
        launcher.write_text('#!/bin/sh\nexec "$@" -O0\n')
        launcher.chmod(0o755)
        options = ("-DCMAKE_BUILD_TYPE=Debug", "-DLAMBENT_CUDA=OFF", f"-DCMAKE_CXX_COMPILER_LAUNCHER={launcher}")
        self.configure(fetch, flags, *options)
        self.make("solver")
        self.expect_on_cpu(self.binary / "solver", "12 from g++")


if __name__ == "__main__":
    unittest.main()
