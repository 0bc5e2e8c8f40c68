"""The examples as commands: their files, their output, and what they say to bad arguments."""

import os
import struct
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path

EXAMPLES = Path(os.environ["LAMBENT_BUILD"]) / "examples"
JPEG = Path(__file__).with_name("gradient.jpg")  # 24 x 16: red is 10 x, green is 15 y, blue is 128
COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # by the number of channels


def png(rows, depth=8):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", len(rows[0]), len(rows), depth, COLOUR_TYPES[len(rows[0][0])], 0, 0, 0)
    lines = [b"".join(sample.to_bytes(depth // 8, "big") for pixel in row for sample in pixel) for row in rows]
    data = zlib.compress(b"".join(b"\0" + line for line in lines))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")


def pixels_of(path):
    """Decodes a PNG as stb writes them: eight bits deep, with one chunk of data."""
    content = path.read_bytes()
    width, height, _, colour_type = struct.unpack(">IIBB", content[16:26])
    channels = {kind: count for count, kind in COLOUR_TYPES.items()}[colour_type]
    data = iter(zlib.decompressobj().decompress(content[41:]))
    rows, above = [], [0] * (width + 1) * channels
    for _ in range(height):
        method, line = next(data), [0] * channels
        for i in range(width * channels):
            left, up, corner = line[i], above[i + channels], above[i]
            paeth = min((abs(left + up - corner - x), rank, x) for rank, x in enumerate((left, up, corner)))[2]
            line.append((next(data) + (0, left, up, (left + up) // 2, paeth)[method]) % 256)
        rows.append([tuple(line[i : i + channels]) for i in range(channels, len(line), channels)])
        above = line
    return rows


class Commands(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_example(self, name, *arguments, fails=False):
        result = subprocess.run(
            [EXAMPLES / name, *map(str, arguments)], cwd=self.folder, capture_output=True, text=True, check=False
        )
        self.assertTrue(result.returncode > 0 if fails else result.returncode == 0, result)
        return result

    def convolve(self, content, *name):
        (self.folder / "in").write_bytes(content)
        self.run_example("convolution", "in", "out.png", *name)
        return pixels_of(self.folder / "out.png")

    def test_convolution_keeps_the_channels_of_8_and_16_bit_files(self):
        for pixel in [(90,), (90, 200), (10, 120, 250), (10, 120, 250, 77)]:
            flat = [[pixel] * 3] * 2
            self.assertEqual(self.convolve(png(flat), "sharpen"), flat)
            self.assertEqual(self.convolve(png([[[sample * 257 - 100 for sample in pixel]] * 3] * 2, 16)), flat)

    def test_blur_spreads_a_line_by_the_binomial_weights(self):
        line = [[(160 * (x == 3),) for x in range(7)]]
        self.assertEqual(self.convolve(png(line)), [[(0,), (10,), (40,), (60,), (40,), (10,), (0,)]])

    def test_blur_takes_no_colour_from_transparent_pixels(self):
        [row] = self.convolve(png([[(255, 0, 0, 0)] * 2 + [(0, 0, 255, 160)] * 2]))
        self.assertEqual(row, [(0, 0, 255, alpha) for alpha in (10, 50, 110, 150)])

    def test_convolution_reads_jpeg(self):
        for got, wanted in zip(self.convolve(JPEG.read_bytes())[8][12], (120, 120, 128), strict=True):
            self.assertAlmostEqual(got, wanted, delta=4)

    def test_convolution_makes_its_own_picture(self):
        self.run_example("convolution")
        self.assertEqual((self.folder / "convolution.png").read_bytes()[16:24], struct.pack(">II", 768, 512))

    def test_raw_vector_add_lists_devices_and_adds(self):
        self.assertRegex(
            self.run_example("raw_vector_add").stdout, r"(?s)opencl:0.*0\.5, 1\.5 \.\.\. 1023\.5.*cpu.*host"
        )

    def test_mior_prints_only_its_table(self):
        result = self.run_example("mior", "--worlds", 2, "--seed", 2, "--check", "--draw", "world.png")
        self.assertEqual(
            result.stdout,
            "seed,links,steps,colonies,deposits,co2\n"
            "2,485,532,2464211,7293191,5780598\n"
            "3,575,512,2626298,6718614,6193088\n",
        )
        self.assertIn("Serial loop", result.stderr)
        self.assertEqual((self.folder / "world.png").read_bytes()[1:4], b"PNG")

    def test_a_mior_world_is_the_same_in_any_batch(self):
        counts = ["--colonies", 0, 2, "--deposits", 0, 1]
        many = self.run_example("mior", "--worlds", 16500, *counts).stdout.splitlines()
        few = self.run_example("mior", "--worlds", 200, "--seed", 16301, *counts).stdout.splitlines()
        self.assertEqual(many[16301:], few[1:])
        self.assertEqual({sum(map(int, row.split(",")[3:])) for row in few[1:]}, {0, 1000, 2000, 50000, 51000, 52000})

    def test_bad_arguments_are_explained(self):
        (self.folder / "notes.png").write_text("not a picture")
        (self.folder / "cut.png").write_bytes(png([[(1,)]])[:45])
        for command, explanation in [
            (["nbody", "0"], "number of bodies"),
            (["game_of_life", "12x"], "from 1 to 16384"),
            (["matrix_product", "99999999999"], "side of the matrices"),
            (["mandelbrot", "--help"], "PNG file"),
            (["convolution", "only.png"], "OUT.png"),
            (["convolution", "absent.png", "out.png"], "cannot read absent.png"),
            (["convolution", "notes.png", "out.png"], "cannot read notes.png"),
            (["convolution", "cut.png", "out.png"], "cannot read cut.png"),
            (["convolution", JPEG, "absent/out.png"], "cannot write absent/out.png"),
            (["convolution", JPEG, "out.png", "swirl"], "blur, sharpen or emboss"),
            (["bigmul", "--digits", "0"], "--digits"),
            (["mior", "--worlds", "-1"], "--worlds"),
            (["mior", "--colonies", "9", "3"], "smaller count first"),
            (["mior", "--deposits", "5000"], "--deposits"),
            (["mior", "--seed", "4294967295", "--worlds", "2"], "lower --seed"),
            (["mior", "--draw", "absent/world.png"], "cannot write absent/world.png"),
        ]:
            with self.subTest(command):
                result = self.run_example(*command, fails=True)
                self.assertIn(explanation, result.stderr)
                self.assertEqual(result.stdout, "")


if __name__ == "__main__":
    unittest.main()
