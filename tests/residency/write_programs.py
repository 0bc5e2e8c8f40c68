#!/usr/bin/env python3
"""Writes random host programs that mix launches with every kind of host access. Each depends only on its seed."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path
from random import Random

VECTORS = ["s.a", "s.b", "s.c"]
SPANS = ["s.allocated", "s.newed", "s.global", "s.pooled", "s.shared.first"]
SHORTEST = 5000

# In one statement, X and Y are different arrays, and V and W different vectors. I is an index, N a count that may be
# added to one, K a number and Q a queue. L changes X in a launch, and S is any statement.
LAUNCHES = [
    "change($Q, $8, $V, $W, $K);",
    "change($Q, $8, $V, $W, $K);",
    "$L",
    "change($Q, $8, Numbers($X).subspan($I / 8), Numbers($Y).first($Y.size() - $I / 8), $K);",
    "s.see(change($Q, $8, $V, $W, $K).ready());",
    "change_buffer(s, $6, $V, $K);",
    "change_nested(s, $Q, $7, $V, $K);",
    "s.see(run_algorithm($Q, $4, $V, $W));",
]
ACCESSES = [
    "s.see($X[$I]);",
    "$X[$I] = $K;",
    "$X[$I] += $Y[$I] + $X[$I];",
    "s.see($X[s.seen % $X.size()]); $Y[s.seen % $Y.size()] = s.seen;",
    "if ($X[$I] % 2) $X[$I] = $K; else s.see($Y[$I]);",
    "s.see(reinterpret_cast<unsigned char*>($X.data())[4 * $I + 1]++);",
    "s.see(s.shared.second[$I]++);",
    "for (int i = $I, end = i + $N; i < end; ++i) s.see($X[i]);",
    "for (int i = 0; i < $N; ++i) $X[$I + i] = $Y[$I + i] + i;",
    "for (int i = $I + $N; i >= $I / 2; --i) $X[i] += i;",
    "for (std::size_t i = $I; i < $X.size(); i += $N + 1) $X[i] ^= s.seen;",
    "for (int i = 0; i < $N; ++i) if ($X[i] % 16 == 0) $Y[$X[i] % $Y.size()] += i;",
    "for (int y = 0; y < $N / 50; ++y) for (int x = 0; x < $N / 40; ++x) $X[y * 50 + x] += $Y[x * 50 + y];",
    "{ u32 at = $K; for (int i = 0; i < $N; ++i) at += $X[at % $X.size()]; s.see($Y[at % $Y.size()]); }",
    "s.see(std::accumulate($X.begin(), $X.end(), 0U));",
    "s.see((*std::find_if($X.begin(), $X.end() - 1, [](u32 x) { return x % 512 == 3; }))++);",
    "std::sort($X.begin(), $X.begin() + $N);",
    "std::memset($X.data() + $I, $8, 4 * $N);",
    "std::memcpy($X.data() + $I, $Y.data() + $I, 4 * $N + 1);",
    "std::memmove($X.data() + $I, $X.data() + $I, 4 * $N);",
    "s.see(std::memcmp($X.data() + $I, $Y.data() + $I, 4 * $N) < 0);",
    "$L s.see(strnlen(reinterpret_cast<char*>($X.data() + $I), 2000));",
    "s.see(std::atomic_ref($X[$I]).fetch_add($K, std::memory_order_relaxed));",
    "s.see(s.buffer[$I]);",
    "s.buffer[$I] += $K;",
    "{ const auto view = s.buffer.read(); $L s.see(view[$I] + view[3 * $I]); }",
    "for (u32& each : s.buffer.write().subspan($I, $N)) each += $K;",
    "s.see(foreign::sum(Numbers(s.buffer.data() + $I, $N)));",
    "s.see(s.rows[$R][$I % 100]++);",
    "s.see(s.cells[$I % 800].mass++ + s.cells[$I % 800].tag);",
    "for (u32& each : s.cells[$I % 800].neighbours) s.see(each++);",
]
ALLOCATIONS = [
    "$V.swap($W);",
    "$V = $W;",
    "$V.resize($V.size() + $N, $K);",
    "{ const std::size_t n = $V.size(); $V = std::vector<u32>(); $V = std::vector<u32>(n, $K); }",
    "{ std::vector<u32> t($SHORTEST + $N); change($Q, $8, t, $V, $K); change($Q, $8, $V, t, $K); }",
    "change($Q, 1, s.allocated, s.a, $K); std::free(s.allocated.data());"
    " s.allocated = {static_cast<u32*>(std::calloc(span_count, 4)), span_count};",
    "change($Q, 1, s.allocated, s.a, $K);"
    " s.allocated = {static_cast<u32*>(std::realloc(s.allocated.data(), 4 * span_count + 40 * $N)), span_count};",
    "change($Q, 1, s.newed, s.a, $K); delete[] s.newed.data(); s.newed = {new u32[span_count](), span_count};",
    "{ $L const Numbers t(static_cast<u32*>(std::calloc(span_count, 4)), span_count); if ($2) t[$I] = $K;"
    " change($Q, $8, t, Numbers($X), $K); $S change($Q, $8, Numbers($X), t, $K); s.see(t[$I]); std::free(t.data()); }",
    "{ $L const Numbers t(new u32[span_count], span_count); for (u32& each : t) each = $K + s.seen++;"
    " change($Q, $8, t.subspan($I / 8), Numbers($X), $K); s.see(t[$I]); delete[] t.data(); }",
    "s.pool.deallocate(s.pooled.data(), 4 * span_count);"
    " s.pooled = {static_cast<u32*>(s.pool.allocate(4 * span_count)), span_count}; std::ranges::fill(s.pooled, $K);",
    "s.rows[$R].swap(s.rows[$R]);",
    "s.rows[$R].push_back($K);",
    "{ auto& row = s.rows[$R]; const std::size_t n = row.size(); row = std::vector<u32>(); row.assign(n, $K); }",
    "s.cells[$I % 800].neighbours.assign($8, $K);",
    "{ u32 local[span_count] = {}; change($Q, $8, local, $X, $K); s.see(local[$I]); }",
]
WAYS_OUT = [
    "s.see(foreign::sum($X));",
    "foreign::add($X, $K);",
    "s.see(foreign::last_of($X));",
    "s.see((s.seen % 2 ? foreign::reader() : checked_reader()).at($X, $I));",
    "foreign::rotate_through_file($X);",
    "s.see(foreign::sum_in_signal_handler($X));",
    "if (s.seen % 8 == 0) s.see(foreign::sum_in_child($X));",
    "std::thread([&] { $S }).join();",
    "{ Helper helper($X); $L s.see(helper.sum_and_add()); s.see($X[$I]); }",
    "s.see(called_back($X, [&] { $L }));",
    "s.see(called_back($X, [&] { $L throw 1; }));",
    "s.see(called_back($X, [&] { $L s.see($V.at(-1)); }));",
    "try { $L if (s.seen % 4) throw s.seen; $S } catch (u32) { s.see($X[$I]); }",
    "apart([&] { std::jmp_buf back; if (setjmp(back) == 0) { $L std::longjmp(back, 1); } s.see($X[$I]); });",
    "{ foreign::Listener l($X); $L l.stream << s.seen; s.see(l.heard); }",
    '{ foreign::Listener l($X); $L std::fprintf(l.file, "%u", s.seen); s.see(l.heard); }',
    "{ foreign::Listener l($X); FILE* usual = std::exchange(stdout, l.file); $L"
    ' std::printf("%u", s.seen); stdout = usual; s.see(l.heard); }',
]
STRUCTURES = [
    "for (int pass = 0; pass < 2 + s.seen % 2 && pass < 3; ++pass) { $S $S $S }",
    "if (s.seen % 2) { $S $S } else { $S }",
    "apart([&] { $S $S });",
]
KINDS = [LAUNCHES, ACCESSES, ALLOCATIONS, WAYS_OUT, STRUCTURES]


def statement(random: Random, depth: int) -> str:
    form = random.choice(random.choices(KINDS, [36, 40, 9, 11 if depth < 3 else 0, 6 if depth < 2 else 0])[0])
    (x, y), (v, w) = random.sample(VECTORS + SPANS, 2), random.sample(VECTORS, 2)

    def expand(text: str) -> str:
        return re.sub(r"\$([A-Z]+|\d)", lambda found: fill(found[1]), text)

    def fill(name: str) -> str:
        choices: dict[str, Callable[[], object]] = {
            "X": lambda: x,
            "Y": lambda: y,
            "V": lambda: v,
            "W": lambda: w,
            "I": lambda: random.choice([0, 63, 64, random.randrange(SHORTEST // 2)]),
            "N": lambda: random.choice([1, 7, 70, random.randrange(SHORTEST // 2 - 1)]),
            "R": lambda: random.randrange(40),
            "K": lambda: f"{random.randrange(1, 1 << 32)}U",
            "Q": lambda: random.choices(["s.queue", "s.second_queue", "s.cpu"], [10, 1, 1])[0],
            "L": lambda: expand("change($Q, $8, Numbers($X), Numbers($Y), $K);"),
            "S": lambda: statement(random, depth + 1),
            "SHORTEST": lambda: SHORTEST,
        }
        return str(random.randrange(int(name)) if name.isdigit() else choices[name]())

    return expand(form)


def program(seed: int) -> str:
    random = Random(seed)
    body = "\n".join("  " + statement(random, 0) for _ in range(random.randint(8, 30)))
    return f"static const Program seed_{seed}({seed}, [](State& s) {{\n{body}\n}});\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=20)
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    options.output.write_text('#include "host_programs.hpp"\n\n' + "\n".join(map(program, seeds)))


if __name__ == "__main__":
    main()
