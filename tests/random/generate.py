#!/usr/bin/env python3
"""Writes a GoogleTest file of random kernels, each compared with `host`. A kernel depends only on its seed."""

import argparse
from pathlib import Path
from random import Random

from captures import FORMS, POINTER_FORMS
from nests import Nests
from statements import Statements

RANGES = [(1, 1), (1, 13), (1, 64), (1, 333), (1, 2500), (1, 9001), (3, 70), (5, 128), (33, 300)]
GROUPS = [(1, 7), (1, 16), (1, 48), (1, 64), (4, 8), (4, 16), (3, 20), (2, 32)]
FIRST_SEED_WITH_POINTERS = 1_000_000
FIRST_SEED_OF_NESTS = 2_000_000


def plain_launch(random: Random) -> tuple[int, str, str, str]:
    """The number of items, the range, the body's parameters, and its first lines."""
    rows, columns = random.choice(RANGES)
    kind = random.choice(["int", "int", "unsigned", "std::int64_t", "std::size_t"])
    if rows == 1:
        return columns, "data.n", f"{kind} index", f"const {random.choice(['int', 'i64'])} i = index;"
    shape = f"lm::range{{{rows}, {columns}}}"
    return rows * columns, shape, f"{kind} y, {kind} x", f"const int i = y * (n / {rows}) + x;"


def group_launch(random: Random, can_capture: bool) -> tuple[int, str, str, str]:
    (rows, columns), groups, is_fixed = random.choice(GROUPS), random.randint(1, 4), random.random() < 0.5
    if rows == 1:
        shape, item = f"data.n, {columns}", f"1, {columns}" if is_fixed else "1"
    else:
        shape = f"lm::range{{{groups * rows}, {columns}}}, lm::range{{{rows}, {columns}}}"
        item = f"2, {rows}, {columns}" if is_fixed else "2"
    head = (
        "const int lane = it.local_linear_id(), lanes = it.local_linear_size(), group = it.group_id(0);\n"
        "const int i = group * lanes + lane;\n"
        f"auto& shared = {'scratch' if can_capture and random.random() < 0.5 else 'it.local<u32[64]>()'};\n"
        "shared[lane] = i;"
    )
    return groups * rows * columns, f"lm::nd_range{{{shape}}}", f"lm::item<{item}> it", head


def kernel(seed: int) -> str:
    random = Random(seed)
    if seed >= FIRST_SEED_OF_NESTS:
        return f"namespace seed_{seed} {{\n{Nests(random).program(seed)}\n}}\n"
    forms = POINTER_FORMS if seed >= FIRST_SEED_WITH_POINTERS else FORMS
    form, in_groups = random.choice(forms), random.random() < 0.35
    count, shape, parameters, head = group_launch(random, form.has_default) if in_groups else plain_launch(random)
    body = "\n".join([head, *Statements(random, in_groups).body()])
    test = f"TEST(random, seed_{seed}) {{ expect_same_as_host(run, {count}, {seed}); }}"
    return f"namespace seed_{seed} {{\n{form.program(shape, parameters, body)}\n{test}\n}}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--kept", action="store_true", help="add the kernels of kept.inc")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    includes = '#include "nests.hpp"\n' + ('#include "kept.inc"\n' if options.kept else "")
    options.output.write_text(includes + "\n".join(map(kernel, seeds)))


if __name__ == "__main__":
    main()
