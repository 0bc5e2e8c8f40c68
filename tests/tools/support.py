"""What the tests of the commands share."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILD = Path(os.environ["LAMBENT_BUILD"])
LAMBENT = BUILD / "bin" / "lambent"
LAMBENT_CXX = BUILD / "bin" / "lambent-c++"
CACHE = dict(re.findall(r"(?m)^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text()))
CLANG = Path(CACHE["LAMBENT_CLANG"])
LLVM = CACHE["LAMBENT_LLVM"]


def run(*command, cwd=None, stdin="", **variables):
    """Runs a command with the given variables, and none of the caller's own Lambent settings."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("LAMBENT_")}
    return subprocess.run(
        command,
        cwd=cwd,
        input=stdin,
        env=environment | variables,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )


def build(*command):
    result = run(*command)
    if result.returncode != 0 or result.stderr:
        raise AssertionError(f"{command} failed or warned:\n{result.stderr}")


class CommandTest(unittest.TestCase):
    """Gives each class a scratch folder, with a space in its name."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="lambent test ")))

    def succeeds(self, result):
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def fails(self, result, *words):
        self.assertGreater(result.returncode, 0, result.stdout + result.stderr)
        for word in words:
            self.assertIn(word, result.stderr)
