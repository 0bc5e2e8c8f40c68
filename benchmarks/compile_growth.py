#!/usr/bin/env python3
"""Prints how lambent-c++'s time and memory grow with the kernels in a file, and with the size of one kernel."""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

COMPILER = Path(__file__).resolve().parent.parent / "build" / "bin" / "lambent-c++"
HEAD = "#include <lambent/lambent.hpp>\nusing Floats = std::vector<float>;\n"


def many_kernels(count: int) -> str:
    return "".join(
        f"void f{k}(Floats& y, const Floats& x) {{ lambent::parallel_for(y.size(), [&](int i) {{ y[i] += {k} * x[i]; }}); }}\n"
        for k in range(count)
    )


def steps(count: int, between: str) -> str:
    """Each has a load, a branch, a loop and a store. Twenty have as many instructions as the largest example kernel."""
    return "".join(
        f"v = x[(i + {k}) % n] > v ? v * {k}.5f : v + 1;\n"
        f"if (v > {k}) for (int j = 0; j < n % 5; ++j) v -= x[j + {k}];\n"
        f"y[{k} * n + i] = v; {between}\n"
        for k in range(count)
    )


def long_kernel(count: int) -> str:
    return f"void f(Floats& y, const Floats& x, int n) {{ lambent::parallel_for(n, [&](int i) {{ float v = 0;\n{steps(count, '')} }}); }}"


def many_barriers(count: int) -> str:
    return (
        "void f(Floats& y, const Floats& x, int n) { lambent::parallel_for(lambent::nd_range{n, 64}, [&](auto it) {\n"
        f"int i = it.global_id(); float v = 0;\n{steps(count, 'it.barrier();')} }}); }}"
    )


def measure(source: str, flags: list[str]) -> tuple[float, float]:
    """Seconds and MiB."""
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as file:
        file.write(HEAD + source)
        file.flush()
        compiler = subprocess.Popen([COMPILER, "-O2", *flags, "-c", file.name, "-o", os.devnull])
        _, status, usage = os.wait4(compiler.pid, 0)
    if status != 0:
        raise SystemExit("the compile failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__, epilog="Other options go to the compiler.").parse_known_args()[
        1
    ]
    empty_seconds, empty_memory = measure("", flags)
    print(f"the headers alone: {empty_seconds:.1f} s, {empty_memory:.0f} MiB; the rest is beyond that")
    series: list[tuple[str, Callable[[int], str], list[int]]] = [
        ("kernels", many_kernels, [100, 300, 1000]),
        ("steps in a kernel", long_kernel, [20, 60, 200]),
        ("steps between barriers", many_barriers, [20, 60, 200]),
    ]
    for name, make, counts in series:
        for count in counts:
            seconds, memory = measure(make(count), flags)
            seconds, memory = seconds - empty_seconds, memory - empty_memory
            print(
                f"{count:5} {name:24} {seconds:7.1f} s {memory:6.0f} MiB {1000 * seconds / count:7.0f} ms each",
                flush=True,
            )


if __name__ == "__main__":
    main()
