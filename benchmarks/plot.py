#!/usr/bin/env python3
"""Draws the speeds in the saved output of benchmarks as a bar chart, and prints it as SVG."""

import argparse
import re
import sys
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import NamedTuple

LABEL_WIDTH, BAR_WIDTH, ROW_HEIGHT = 400, 380, 20


class Row(NamedTuple):
    name: str
    speed: float | None  # none for a table's title


def read_rows(text: str) -> Iterator[Row]:
    """A table has a title, a heading that names Lambent's time and the peer's, and a line for each piece of work."""
    lines = text.splitlines()
    for title, line in zip(["", *lines], lines, strict=False):
        if "Lambent ms" in line:
            yield Row(title.strip(), None)
        elif figures := re.match(r"(.*?) +(\d+\.\d+) +(\d+\.\d+) +\d+\.\d+(?:  (\D.*))?", line):
            name, ours, theirs, peer = figures.groups()
            yield Row(f"{name}, beside {peer}" if peer else name, float(theirs) / float(ours))


def draw(rows: list[Row]) -> Iterator[str]:
    scale = BAR_WIDTH / max(1, *(row.speed or 0 for row in rows))
    width, height, level = LABEL_WIDTH + BAR_WIDTH + 60, (len(rows) + 2) * ROW_HEIGHT, LABEL_WIDTH + scale
    yield f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="11">'
    yield f'<rect width="{width}" height="{height}" fill="white"/>'
    for number, (name, speed) in enumerate(rows, start=1):
        y = number * ROW_HEIGHT
        if speed is None:
            yield f'<text x="4" y="{y}" font-weight="bold">{escape(name)}</text>'
            continue
        yield f'<text x="{LABEL_WIDTH - 6}" y="{y}" text-anchor="end">{escape(name)}</text>'
        yield f'<rect x="{LABEL_WIDTH}" y="{y - 11}" width="{speed * scale:.1f}" height="14" fill="#3b78b5"/>'
        yield f'<text x="{max(LABEL_WIDTH + speed * scale, level) + 5:.1f}" y="{y}">{speed:.2f}</text>'
    yield f'<path d="M{level:.1f} {ROW_HEIGHT + 4}V{height - ROW_HEIGHT - 10}" stroke="black" stroke-dasharray="3"/>'
    yield f'<text x="{level:.1f}" y="{height - ROW_HEIGHT}" text-anchor="middle">as fast as the peer</text>'
    yield "</svg>"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "outputs", nargs="+", type=Path, help="of versus_libraries, versus_nvcc, shared_updates or resident_arrays"
    )
    rows: list[Row] = []
    for path in parser.parse_args().outputs:
        try:
            found = list(read_rows(path.read_text(encoding="utf-8-sig")))
        except (OSError, UnicodeError) as error:
            parser.error(f"cannot read {path}: {error}")
        if not any(row.speed for row in found):
            parser.error(f"{path} has no table of Lambent's and a peer's times")
        rows += found
    sys.stdout.buffer.write("".join(f"{line}\n" for line in draw(rows)).encode())


if __name__ == "__main__":
    main()
