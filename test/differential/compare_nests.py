#!/usr/bin/env python3
# Differential testing of the loop optimiser on generated loop nests.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Checks that optimised loops leave the same memory and errno as plain ones.

Each seed's program runs with DEPRAGMA_VECTORS=none, avx2 and avx512. Some are
also built with --depragma-optimize=off. Each 25 seeds share a file, with one
language, compiler and set of flags. The file is split up if it fails to build.
"""

import argparse
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from compare import Failure, execute, seed_parser
from nest_programs import translation_unit

PER_FILE = 25
# The share of the programs in which an optimised loop must run.
LEAST_OPTIMISED = 0.5


class Build(NamedTuple):
    is_cxx: bool
    is_clang: bool
    flags: list[str]
    is_also_plain: bool


def build_of(seed: int) -> Build:
    file = seed // PER_FILE
    is_clang = file % 2 == 1
    flags = ["-w", "-fopenmp", "-fopenacc", "-O3" if file % 5 > 2 else "-O2"]
    if file % 7 > 4:
        flags += ["-march=native"] + ["-ffp-contract=off"] * (not is_clang)
    return Build(file % 3 == 1, is_clang, flags, file % 11 in (0, 3, 6))


class Comparison:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.counts: Counter[str] = Counter()

    def compiler(self, how: Build) -> list[str]:
        real = ["g++" if how.is_cxx else "gcc"]
        if how.is_clang:
            real = [self.options.clang] + ["--driver-mode=g++"] * how.is_cxx
        return [self.options.depragma, "launch", *real, *how.flags]

    def build(self, seeds: Sequence[int], name: str, *flags: str) -> Path:
        how = build_of(seeds[0])
        source = self.folder / ("unit.cpp" if how.is_cxx else "unit.c")
        source.write_text(translation_unit(seeds, how.is_cxx))
        binary = self.folder / name
        execute([*self.compiler(how), *flags, source, "-lm", "-o", binary])
        return binary

    def report(self, seed: int, fault: str, detail: str) -> None:
        self.counts[fault] += 1
        command = " ".join(self.compiler(build_of(seed)))
        print(f"seed {seed} {fault} ({command}): {detail}", flush=True)

    def run(self, seed: int, ways: dict[str, tuple[Path, str]]) -> None:
        hashes, trace = {}, ""
        for way, (binary, vectors) in ways.items():
            try:
                output = execute(
                    [binary, str(seed)],
                    DEPRAGMA_VECTORS=vectors,
                    DEPRAGMA_TRACE="1",
                    OMP_WAIT_POLICY="passive",
                )
            except Failure as failure:
                self.report(seed, "fails", f"{way}: {failure}")
                return
            lines = output.splitlines()
            hashes[way] = [line for line in lines if line.startswith("hash ")]
            trace += output
        self.counts["optimised"] += "the optimised loop ran" in trace
        self.counts["with a failed check"] += "a check failed" in trace
        self.counts["also built plain"] += "off" in ways
        if wrong := [way for way in ways if hashes[way] != hashes["none"]]:
            self.report(seed, "differs", f"{', '.join(wrong)} against none")
        else:
            self.counts["agrees"] += 1

    def check(self, seeds: Sequence[int]) -> None:
        try:
            binary = self.build(seeds, "optimised")
            ways = {way: (binary, way) for way in ("none", "avx2", "avx512")}
            if build_of(seeds[0]).is_also_plain:
                plain = self.build(seeds, "plain", "--depragma-optimize=off")
                ways["off"] = plain, "none"
        except Failure as failure:
            if len(seeds) == 1:
                self.report(seeds[0], "fails", str(failure))
            else:
                self.check(seeds[: len(seeds) // 2])
                self.check(seeds[len(seeds) // 2:])
            return
        for seed in seeds:
            self.run(seed, ways)


def main() -> int:
    options = seed_parser(__doc__, "the programs").parse_args()
    seeds = range(options.first, options.first + options.count)
    if options.print:
        print(translation_unit(seeds, build_of(seeds[0]).is_cxx), end="")
        return 0
    with tempfile.TemporaryDirectory() as folder:
        comparison = Comparison(options, Path(folder))
        for _, alike in groupby(seeds, lambda seed: seed // PER_FILE):
            comparison.check(list(alike))
    counts = +comparison.counts
    print(", ".join(f"{name}: {counts[name]}" for name in sorted(counts)))
    is_sample = len(seeds) >= PER_FILE
    if is_sample and counts["optimised"] < LEAST_OPTIMISED * len(seeds):
        print("too few programs ran an optimised loop")
        return 1
    return int(counts["agrees"] < len(seeds))


if __name__ == "__main__":
    sys.exit(main())
