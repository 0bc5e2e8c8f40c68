#!/usr/bin/env python3
"""Writes a GoogleTest file of random kernels, each compared with `host`. A kernel depends only on its seed."""

import argparse
from pathlib import Path
from random import Random

from statements import Statements

INPUTS = ["words", "bytes", "longs", "reals", "records"]
OUTPUTS = ["out_words", "out_bytes", "out_longs", "out_records", "counters"]
VALUES = ["n", "p", "q"]
RANGES = [(1, 1), (1, 13), (1, 64), (1, 333), (1, 2500), (1, 9001), (3, 70), (5, 128), (33, 300)]
GROUPS = [(1, 7), (1, 16), (1, 48), (1, 64), (4, 8), (4, 16), (3, 20), (2, 32)]


def plain_launch(random: Random, capture: str) -> tuple[int, str]:
    rows, columns = random.choice(RANGES)
    kind = random.choice(["int", "int", "unsigned", "std::int64_t", "std::size_t"])
    if rows == 1:
        head = f"n, {capture}({kind} index) {{\n{random.choice(['const int', 'const i64'])} i = index;"
    else:
        head = f"lm::range{{{rows}, n / {rows}}}, {capture}({kind} y, {kind} x) {{\nconst int i = y * (n / {rows}) + x;"
    return rows * columns, head


def group_launch(random: Random, capture: str) -> tuple[int, str]:
    (rows, columns), groups, is_fixed = random.choice(GROUPS), random.randint(1, 4), random.random() < 0.5
    if rows == 1:
        shape, item = f"n, {columns}", f"1, {columns}" if is_fixed else "1"
    else:
        shape = f"lm::range{{n / {columns}, {columns}}}, lm::range{{{rows}, {columns}}}"
        item = f"2, {rows}, {columns}" if is_fixed else "2"
    head = (
        f"lm::nd_range{{{shape}}}, {capture}(lm::item<{item}> it) {{\n"
        "const int lane = it.local_linear_id(), lanes = it.local_linear_size(), i = it.group_id(0) * lanes + lane;\n"
        "auto& shared = it.local<u32[64]>();"
    )
    return groups * rows * columns, head


def kernel(seed: int) -> str:
    random = Random(seed)
    form = random.choice(["reference", "span", "buffer", "member", "global"])
    capture = {"reference": "[&]", "member": "[this]", "global": "[]"}.get(form, "[=]")
    in_groups = random.random() < 0.35
    count, head = (group_launch if in_groups else plain_launch)(random, capture)
    launch = f"lm::parallel_for(queue, {head}\n" + "\n".join(Statements(random, in_groups).body()) + "\n});"

    def each(pattern: str, names: list[str]) -> str:
        return "".join(pattern.format(name) + "\n" for name in names)

    arrays, values, outside = INPUTS + OUTPUTS, each("const auto {0} = data.{0};", VALUES), ""
    if form == "reference":
        body = each("auto& {0} = data.{0};", arrays + VALUES) + launch
    elif form == "span":
        body = values + each("const std::span {0}(data.{0});", arrays) + launch
    elif form == "buffer":
        body = values + each("const lm::buffer {0}(data.{0});", arrays) + launch
        body += each("data.{0} = {0}.to_vector();", OUTPUTS)
    elif form == "member":
        outside = f"struct Owner : Data {{\nvoid run(const lm::queue& queue) {{\n{launch}\n}}\n}};\n"
        body = "Owner owner{data};\nowner.run(queue);\ndata = owner;"
    else:
        outside = each("decltype(Data::{0}) {0};", arrays + VALUES)
        body = each("{0} = data.{0};", arrays + VALUES) + launch + each("data.{0} = {0};", OUTPUTS)
    return (
        f"namespace seed_{seed} {{\n{outside}void run(const lm::queue& queue, Data& data) {{\n{body}\n}}\n"
        f"TEST(random, seed_{seed}) {{ expect_same_as_host(run, {count}, {seed}); }}\n}}\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=20)
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    options.output.write_text('#include "harness.hpp"\n\n' + "\n".join(map(kernel, seeds)))


if __name__ == "__main__":
    main()
