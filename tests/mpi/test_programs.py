"""Whole MPI programs on one to four ranks."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["LAMBENT_BUILD"])
RANKS = Path(__file__).resolve().parents[2] / "scripts" / "ranks"
HEAT, MIOR = BUILD / "examples" / "heat_mpi", BUILD / "examples" / "mior_mpi"


class Programs(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, *command, device="cpu", status=0):
        result = subprocess.run(
            list(map(str, command)),
            cwd=self.folder,
            env=os.environ | {"LAMBENT_DEVICE": device},
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        self.assertEqual(result.returncode, status, result)
        return result

    def test_heat_has_the_same_figures_and_picture_on_any_number_of_ranks(self):
        for side, counts in ((101, (1, 2, 3, 4)), (3, (1, 4))):
            results = {
                (self.start(RANKS, count, HEAT, side).stdout, (self.folder / "heat.png").read_bytes())
                for count in counts
            }
            self.assertEqual(len(results), 1)
            text, picture = results.pop()
            self.assertRegex(text, r"mean temperature is 0\.\d+")
            self.assertEqual(picture[1:4], b"PNG")

    def test_mior_mpi_prints_the_table_of_mior(self):
        for worlds, counts in ((7, (1, 2, 3, 4)), (2, (4,))):
            options = ["--worlds", worlds, "--seed", 5, "--colonies", 3, 20, "--deposits", 50, "--check", "--draw"]
            table = self.start(BUILD / "examples" / "mior", *options, "one.png").stdout
            for count in counts:
                self.assertEqual(self.start(RANKS, count, MIOR, *options, "many.png").stdout, table)
                self.assertEqual((self.folder / "many.png").read_bytes(), (self.folder / "one.png").read_bytes())

    def test_help_and_errors_are_printed_once(self):
        self.assertEqual(self.start(RANKS, 2, MIOR, "--help").stdout.count("--worlds"), 1)
        self.assertEqual(self.start(RANKS, 2, MIOR, "--draw", "absent/a.png", status=1).stderr.count("cannot write"), 1)
        self.assertEqual(self.start(RANKS, 2, HEAT, "wide", status=1).stderr.count("side of the plate"), 1)

    def test_a_rank_without_its_device_stops_the_others(self):
        result = self.start(RANKS, 1, HEAT, ":", "-n", 1, "env", "LAMBENT_DEVICE=cuda:99", HEAT, status=1)
        self.assertRegex(result.stderr, "on rank 1: .*LAMBENT_DEVICE")

    def test_without_the_plugin_and_with_a_rank_that_exits(self):
        program = BUILD / "tests" / "mpi" / "mpi_without_plugin"
        expected = sum((i - 1) % 11 * ((i + 1) % 11) for i in range(11))
        self.assertEqual(self.start(RANKS, 3, program, device="host").stdout, f"{expected}\n")
        self.assertEqual(self.start(RANKS, 3, program, "exit", device="host", status=3).stdout, "")

    def test_a_world_that_outlives_main_still_finalizes(self):
        self.assertEqual(self.start(RANKS, 2, BUILD / "tests" / "mpi" / "global_world").stdout, "2\n")


if __name__ == "__main__":
    unittest.main()
