"""The compiler and the runtime are built in floors, and no include points to a higher one."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent

# From the bottom up. Folders on one floor do not know each other, and "" is the top folder itself.
FLOORS = {
    "compiler": [
        ["versions"],
        ["ir", "library"],
        ["analysis", "frontend"],
        ["extract"],
        ["captures"],
        ["optimize", "validate"],
        ["updates", "checked"],
        ["dry_run"],
        ["backends"],
        ["backends/gpu"],
        ["backends/ptx", "backends/opencl", "backends/cpu"],
        ["generate"],
        ["host"],
        ["link", "optional"],
        [""],
    ],
    "runtime": [
        ["support"],
        ["observe", "addresses"],
        ["backends"],
        ["backends/cuda", "backends/opencl", "backends/cpu", "backends/host"],
        ["queue"],
        ["transfer", "checked"],
        ["memory"],
        ["residency"],
        ["binding"],
        ["placement", "choice"],
        ["launch"],
        ["replay", "multi_device"],
        ["cluster"],
        ["api"],
    ],
}


def folder_of(part, path):
    folders = [folder for floor in FLOORS[part] for folder in floor if path.startswith(folder + "/")]
    return max(folders, key=len) if "/" in path else ""


def points_up(part, path, included):
    own, other = folder_of(part, path), folder_of(part, included)
    level = {folder: number for number, floor in enumerate(FLOORS[part]) for folder in floor}
    return own != other and level[other] >= level[own]


class Layout(unittest.TestCase):
    def test_only_one_folder_knows_the_versions_of_llvm(self):
        asking = {
            path.parent.name for path in (ROOT / "compiler").rglob("*.?pp") if "_VERSION_MAJOR" in path.read_text()
        }
        self.assertEqual(asking, {"versions"})

    def test_no_include_points_up(self):
        for part in FLOORS:
            sources = [path for path in (ROOT / part).rglob("*.?pp") if "library" not in path.parent.name]
            self.assertGreater(len(sources), 100)
            for source in sources:
                path = source.relative_to(ROOT / part).as_posix()
                for included in re.findall(r'(?m)^#include "(.*)"', source.read_text()):
                    with self.subTest(f"{part}/{path} includes {included}"):
                        if not included.startswith("common/"):
                            self.assertTrue((ROOT / part / included).is_file())
                            self.assertFalse(points_up(part, path, included))

    def test_one_that_did_would_be_found(self):
        self.assertTrue(points_up("runtime", "queue/pool.cpp", "memory/buffer.hpp"))
        self.assertTrue(points_up("compiler", "backends/ptx/entry.cpp", "backends/cpu/row.hpp"))
        self.assertFalse(points_up("runtime", "launch/run.cpp", "queue/queue.hpp"))


if __name__ == "__main__":
    unittest.main()
