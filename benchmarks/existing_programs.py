#!/usr/bin/env python3
"""Builds other people's programs unchanged, by their own CMake, and times them beside their OpenMP and CUDA versions.

`build` needs the programs' folders. `run` needs only what that has left in its folder, which may move to another machine.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

COMPILER = Path(__file__).resolve().parent.parent / "build" / "bin" / "lambent-c++"


class Program(NamedTuple):
    binary: str  # a pattern
    options: list[str]  # for CMake
    models: dict[str, list[str]]  # likewise, for each of its versions
    data: list[str]
    arguments: Callable[[bool, str], list[str]]  # for whether the problem is large, and the version
    passes: Callable[[str, str], bool]  # for its output, and that of g++'s build


def origin_energy(output: str) -> float:
    found = re.search(r"Final Origin Energy = *(\S+)", output)
    return float(found[1]) if found else 0


def bude_arguments(is_large: bool, model: str) -> list[str]:
    # The poses for each item, and the group size, that suit each version best.
    shape = ["-p", "4", "-w", "128"] if model == "cuda" else ["-p", "1" if is_large and model != "g++" else "64"]
    return ["--deck", "bm2" if is_large else "bm1", "-i", "4" if is_large else "16", *shape]


PROGRAMS = {
    "babelstream": Program(
        "*-stream",
        [],
        {"openmp": ["-DMODEL=omp"], "stdpar": ["-DMODEL=std", "-DSTDIMPL=DATA17"], "cuda": ["-DMODEL=cuda"]},
        [],
        lambda is_large, _: ["-s", str(1 << 27), "-n", "1000"] if is_large else ["-n", "100"],
        lambda output, _: "Triad" in output and "FAILED" not in output.upper(),
    ),
    "minibude": Program(
        "*-bude",
        ["-DPPWI=1,4,64"],
        {"openmp": ["-DMODEL=omp"], "stdpar": ["-DMODEL=std-indices"], "cuda": ["-DMODEL=cuda"]},
        ["data/bm1", "data/bm2"],
        bude_arguments,
        lambda output, _: "valid: true" in output,
    ),
    "cloverleaf": Program(
        "*-cloverleaf",
        ["-DENABLE_MPI=OFF"],
        {"openmp": ["-DMODEL=omp"], "stdpar": ["-DMODEL=std-indices"], "cuda": ["-DMODEL=cuda"]},
        ["InputDecks"],
        lambda is_large, _: ["--file", "InputDecks/" + ("clover_bm16.in" if is_large else "clover_bm_short.in")],
        lambda output, _: "Outcome: PASSED" in output,
    ),
    "lulesh": Program(
        "lulesh2.0",
        ["-DWITH_MPI=OFF"],
        {"openmp": []},
        [],
        lambda is_large, _: ["-s", "100", "-i", "200"] if is_large else ["-s", "40", "-i", "100"],
        lambda output, peer: 0 < origin_energy(output) and abs(origin_energy(output) / origin_energy(peer) - 1) < 1e-6,
    ),
}


def build_version(source: Path, folder: Path, options: list[str], compiler: str, flags: str) -> str:
    environment = os.environ | {"CXX": compiler, "CXXFLAGS": flags}
    configure = ["cmake", "-G", "Ninja", "-S", str(source), "-B", str(folder), "-DCMAKE_BUILD_TYPE=Release", *options]
    log = ""
    for command in (configure, ["cmake", "--build", str(folder)]):
        result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        log += result.stdout + result.stderr
        if result.returncode != 0:
            sys.exit(f"{log}\n{folder.name} does not build")
    return log


def build(arguments: argparse.Namespace) -> None:
    out: Path = arguments.folder
    for name, program in PROGRAMS.items():
        source: Path | None = getattr(arguments, name)
        if source is None:
            continue
        if not (source / "CMakeLists.txt").exists():
            sys.exit(f"--{name} needs the top folder of that program, and {source} has no CMakeLists.txt")
        versions = {"g++": (program.models["openmp"], "g++", f"-march={arguments.march}")}
        for model, options in program.models.items():
            if model != "cuda":
                versions[model] = (options, str(COMPILER), f"--{model} --report")
            elif nvcc := shutil.which("nvcc"):
                versions[model] = (
                    [*options, f"-DCMAKE_CUDA_COMPILER={nvcc}", f"-DCUDA_ARCH={arguments.cuda}"],
                    "g++",
                    "",
                )
        for model, (options, compiler, flags) in versions.items():
            folder = out / "build" / f"{name}-{model}"
            log = build_version(source, folder, [*program.options, "-DBUILD_NATIVE=OFF", *options], compiler, flags)
            shutil.copy(next(folder.glob(program.binary)), out / folder.name)
            kernels, others = log.count(" becomes "), log.count(" stays ")
            print(
                folder.name + (f": {kernels} became kernels, {others} stayed" if kernels + others else ""), flush=True
            )
        for data in program.data:
            shutil.copytree(source / data, out / Path(data).name, dirs_exist_ok=True)


def run_version(folder: Path, name: str, model: str, is_large: bool, device: str, runs: int) -> tuple[float, str]:
    command = [str(folder / f"{name}-{model}"), *PROGRAMS[name].arguments(is_large, model)]
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        result = subprocess.run(
            command,
            cwd=folder,
            env=os.environ | {"LAMBENT_DEVICE": device},
            capture_output=True,
            text=True,
            check=False,
        )
        seconds.append(time.perf_counter() - start)
        if result.returncode != 0:
            sys.exit(f"{result.stdout[-2000:]}{result.stderr}\n{name}-{model} has failed on {device}")
    return statistics.median(seconds), result.stdout + result.stderr


def run(arguments: argparse.Namespace) -> None:
    folder: Path = arguments.folder.resolve()
    is_large: bool = arguments.large
    print(f"Whole runs on {arguments.device}")
    print(f"{'program':24}{'Lambent s':>10}{'peer s':>10}{'speed':>8}  peer")
    for name, program in PROGRAMS.items():
        if not (folder / f"{name}-openmp").exists() or (arguments.only and name not in arguments.only):
            continue
        peer = "cuda" if is_large and (folder / f"{name}-cuda").exists() else "g++"
        theirs, wanted = run_version(folder, name, peer, is_large, arguments.device, arguments.runs)
        for model in [model for model in program.models if model != "cuda"]:
            ours, output = run_version(folder, name, model, is_large, arguments.device, arguments.runs)
            if not program.passes(output, wanted) or not program.passes(wanted, wanted):
                sys.exit(f"{output[-2000:]}\n{name}-{model} or its peer fails its own verification")
            print(f"{name + ', ' + model:24}{ours:10.2f}{theirs:10.2f}{theirs / ours:8.2f}  {peer}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    building, running = commands.add_parser("build"), commands.add_parser("run")
    for command, action in ((building, build), (running, run)):
        command.add_argument("folder", type=Path)
        command.set_defaults(action=action)
    for name in PROGRAMS:
        building.add_argument(f"--{name}", type=Path, metavar="SOURCE")
    building.add_argument("--march", default="native", help="for g++")
    building.add_argument("--cuda", default="sm_90", help="the architecture for nvcc")
    running.add_argument("--device", default="auto")
    running.add_argument("--large", action="store_true", help="a GPU's problems, beside the CUDA versions")
    running.add_argument("--only", nargs="+", choices=list(PROGRAMS))
    running.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    arguments.action(arguments)


if __name__ == "__main__":
    main()
