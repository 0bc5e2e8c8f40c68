"""The random host programs notice when any one kind of check is missing."""

import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

HEADER = Path(__file__).resolve().parents[2] / "include/lambent/detail/residency.hpp"
PROGRAM, SWALLOWER = sys.argv[1:3]


def run_without(number):
    variables = {"LD_PRELOAD": SWALLOWER, "LAMBENT_TEST_MISSING_CHECK": str(number)}
    try:
        command = [PROGRAM, "--gtest_fail_fast"]
        return subprocess.run(
            command, env=os.environ | variables, capture_output=True, timeout=60, check=False
        ).returncode
    except subprocess.TimeoutExpired:  # as a damaged heap may cause
        return 1


class MissingChecks(unittest.TestCase):
    def test_each_kind_is_missed(self):
        kinds = re.findall(r"(?m)^  (\w+),", HEADER.read_text().split("enum class host_action")[1])
        self.assertGreater(len(kinds), 10)
        self.assertEqual(run_without(len(kinds)), 0)
        for number, kind in enumerate(kinds):
            if kind in ("use_new_array", "meet_team", "use_string"):  # these need no copy, OpenMP and C++17
                continue
            with self.subTest(kind):
                self.assertNotEqual(run_without(number), 0)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
