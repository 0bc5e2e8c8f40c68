"""Reads the manual's code samples. As a program, writes the C++ ones as tests: samples.py PLAIN.cpp MPI.cpp"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent.parent
ERROR_MARK = "// error: "


class Sample(NamedTuple):
    page: Path
    line: int
    language: str
    code: str


def all_samples() -> Iterator[Sample]:
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]:
        text = page.read_text()
        for block in re.finditer(r"(?ms)^```([\w+]+)\n(.*?)^```", text):
            yield Sample(page, text.count("\n", 0, block.start(2)) + 1, block[1], block[2])


def find_sample(page: str, words: str) -> Sample:
    return next(sample for sample in all_samples() if sample.page.name == page and words in sample.code)


def as_test(sample: Sample) -> str:
    """A sample is a program, or the inside of a function."""
    suite = re.sub(r"\W", "", sample.page.stem.title())
    name = f"{suite}_{sample.line}"
    code = f'#line {sample.line} "{sample.page}"\n' + re.sub(r"(?m)^#include.*", "", sample.code)
    function = code.replace("int main()", f"void {name}()") if "int main()" in code else f"void {name}() {{\n{code}}}"
    return f"{function}\nTEST(Manual, {name}) {{ {name}(); }}\n"


def as_source(samples: list[Sample]) -> str:
    includes = sorted({line for sample in samples for line in re.findall(r"(?m)^#include.*\n", sample.code)})
    return '#include "manual/prelude.hpp"\n' + "".join(includes) + "".join(map(as_test, samples))


if __name__ == "__main__":
    correct = [sample for sample in all_samples() if sample.language == "cpp" and ERROR_MARK not in sample.code]
    with_mpi = [sample for sample in correct if "<lambent/mpi.hpp>" in sample.code]
    Path(sys.argv[1]).write_text(as_source([sample for sample in correct if sample not in with_mpi]))
    Path(sys.argv[2]).write_text(as_source(with_mpi))
