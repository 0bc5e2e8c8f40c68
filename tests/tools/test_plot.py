"""benchmarks/plot.py, which draws the saved output of benchmarks."""

import sys
import unittest
from xml.etree import ElementTree

from support import ROOT, CommandTest, run

OUTPUT = """2^25 items on cpu (a <fast> one)
work                 Lambent ms    peer ms  speed  peer
sum += x[i]               2.000      1.000   0.50  lm::reduce
200 bins                  0.500      2.000   4.00
"""


class Plot(CommandTest):
    def plot(self, text):
        (self.folder / "output").write_bytes(text.encode())
        return run(sys.executable, ROOT / "benchmarks/plot.py", self.folder / "output")

    def test_each_row_is_a_bar_of_its_speed(self):
        for text in (OUTPUT, "\ufeff" + OUTPUT.replace("\n", "\r\n")):
            picture = ElementTree.fromstring(self.succeeds(self.plot(text)))
            labels = [label.text for label in picture.iterfind("{*}text")]
            self.assertEqual(
                labels[:5], [OUTPUT.splitlines()[0], "sum += x[i], beside lm::reduce", "0.50", "200 bins", "4.00"]
            )
            _, short, long = (float(bar.get("width")) for bar in picture.iterfind("{*}rect"))
            self.assertEqual(long / short, 8)

    def test_a_file_without_a_table_is_named(self):
        self.fails(self.plot("nothing"), "output has no table")


if __name__ == "__main__":
    unittest.main()
