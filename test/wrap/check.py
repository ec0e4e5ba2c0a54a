#!/usr/bin/env python3
# Wraps self-checking programs in regions, translates them and runs them.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Checks that serial programs still pass with their statements in regions.

Each program is wrapped once for each kind of region, and once for each seeded
mix of the kinds. The wrapped sources stay in the output folder.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

DIRECTIVES = {
    "parallel": "omp parallel",
    "task": "omp task",
    "target": "omp target",
    "serial": "acc serial",
}
TIMEOUT_SECONDS = 120


class Failure(Exception):
    pass


def run(*command: str | Path) -> None:
    result = subprocess.run(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=TIMEOUT_SECONDS,
        # Only a device that shares the host's memory leaves results alone.
        env={**os.environ, "DEPRAGMA_DEVICE": "host"},
    )
    if result.returncode != 0:
        words = " ".join(map(str, command))
        raise Failure(f"{words}: status {result.returncode}\n{result.stdout}")


def check(
    options: argparse.Namespace, program: Path, kinds: list[str], seed: int
) -> int:
    """Returns the number of regions, or raises `Failure`."""
    stem = f"{program.stem}-{'-'.join(kinds)}-{seed}"
    source = options.output / (stem + program.suffix)
    binary = options.output / stem
    flags = ["-w", f"-I{program.parent}", *options.flag]
    run(
        options.bin / "depragma-wrap",
        f"--kinds={','.join(kinds)}",
        f"--seed={seed}",
        *(program, "-o", source, "--", *flags),
    )
    text = source.read_text(errors="replace")
    regions: int = sum(text.count(DIRECTIVES[kind]) for kind in kinds)
    if regions < options.least:
        raise Failure(f"{source} has only {regions} regions")

    driver = "depragma-cc" if program.suffix == ".c" else "depragma-c++"
    run(
        options.bin / driver,
        *("-fopenmp", "-fopenacc", "--depragma-verify", *flags),
        *(source, "-lm", "-o", binary),
    )
    run(binary.absolute())
    return regions


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("bin", type=Path, help="the build's folder of programs")
    add("output", type=Path, help="the folder to write in")
    add("programs", type=Path, nargs="+")
    add("--kinds", nargs="+", choices=DIRECTIVES, default=list(DIRECTIVES))
    add("--seed", type=int, default=0, help="the first seed")
    add("--mixes", type=int, default=2, help="how many mixes to try")
    add("--least", type=int, default=1, help="fail with fewer regions")
    add("--flag", action="append", default=[], help="a compiler flag")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    options.output.mkdir(parents=True, exist_ok=True)
    modes = [[kind] for kind in options.kinds]
    modes += [options.kinds] * options.mixes
    passed = failed = regions = 0
    for program in options.programs:
        for seed, kinds in enumerate(modes, options.seed):
            try:
                regions += check(options, program, kinds, seed)
                passed += 1
            except (Failure, subprocess.TimeoutExpired) as failure:
                print(failure, file=sys.stderr)
                failed += 1
    print(f"passed: {passed}, failed: {failed}, regions: {regions}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
