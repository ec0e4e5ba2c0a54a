#!/usr/bin/env python3
# Differential testing on generated programs.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Builds each seed's program several ways, and compares what they print.

The reference is GCC with the directives ignored. It is compared with depragma
on the devices `host` and `separate` and under the GPU simulator, with a
serial build of the rewritten source, and with GCC's own OpenMP and OpenACC,
whose faults are counted but fail nothing.
Programs of one kind share a file, which is split up if it fails.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Optional, Union

from programs import Kind, kind_of, translation_unit

Command = Sequence[Union[str, Path]]
ENVIRONMENT = {"OMP_NUM_THREADS": "3", "DEPRAGMA_VERIFY": "1"}


class Failure(Exception):
    pass


def execute(command: Command, **variables: str) -> str:
    try:
        done = subprocess.run(
            command,
            capture_output=True,
            text=True,
            timeout=600,
            env={**os.environ, **ENVIRONMENT, **variables},
        )
    except subprocess.TimeoutExpired as error:
        raise Failure(str(error)) from error
    # A region that is left on the CPU has not been tested as a kernel.
    if done.returncode != 0 or "will run on the CPU" in done.stderr:
        raise Failure(f"status {done.returncode}: {done.stderr[:1500]}")
    return done.stdout


class Comparison:
    def __init__(self, options: Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.counts: Counter[str] = Counter()
        self.first = 0

    def build(self, kind: Kind, compiler: Command, *flags: str) -> Path:
        source = self.folder / ("unit.cpp" if kind.is_cxx else "unit.c")
        binary = self.folder / "unit"
        execute([*compiler, *flags, source, "-o", binary])
        return binary

    def outputs(self, way: str, kind: Kind, first: int) -> Iterator[str]:
        gcc = "g++" if kind.is_cxx else "gcc"
        family = "-fopenacc" if kind.family == "acc" else "-fopenmp"
        depragma = self.options.depragma
        if way == "serial":
            yield execute([self.build(kind, [gcc], "-w")])
        elif way == "GCC":
            flags = ["-w", family, "-foffload=disable"]
            yield execute([self.build(kind, [gcc], *flags)])
        elif way == "depragma":
            clang = [self.options.clang] + ["--driver-mode=g++"] * kind.is_cxx
            real = clang if first % 3 == 0 else [gcc]
            launch = [depragma, "launch", *real]
            level = f"-O{first % 5 % 3}"
            binary = self.build(kind, launch, "-w", family, level)
            for device in ("host", "separate"):
                yield execute([binary], DEPRAGMA_DEVICE=device)
        elif way == "rewritten":
            source = self.folder / ("unit.cpp" if kind.is_cxx else "unit.c")
            kept = source.with_stem("kept")
            # Some programs compute with __LINE__.
            options = ["--line-directives", "-o", str(kept), "--", family]
            execute([depragma, "translate", source, *options])
            config = execute([depragma, "config", "--serial", "--cflags"])
            binary = self.folder / "kept"
            execute([gcc, "-w", *shlex.split(config), kept, "-o", binary])
            yield execute([binary])
        else:
            memory = "mapped" if first % 3 else "managed"
            flags = ["--depragma-target=cuda", f"--depragma-memory={memory}"]
            launch = [depragma, "launch", gcc]
            binary = self.build(kind, launch, family, *flags)
            yield execute([depragma, "sim", "--", binary])

    def disagreements(
        self, way: str, kind: Kind, expected: str
    ) -> tuple[set[str], str]:
        """The lines that some run lacks, and the error if it did not end."""
        lines = set(expected.splitlines())
        wrong: set[str] = set()
        try:
            for output in self.outputs(way, kind, self.first):
                wrong |= lines - set(output.splitlines())
        except Failure as failure:
            return lines, str(failure)
        return wrong, ""

    def check(self, seeds: Sequence[int], ways: Sequence[str]) -> None:
        kind = kind_of(seeds[0])
        source = self.folder / ("unit.cpp" if kind.is_cxx else "unit.c")
        source.write_text(translation_unit(seeds))
        # The first seed of the whole file picks the flags for its parts too.
        (expected,) = self.outputs("serial", kind, self.first)
        to_split = []
        for way in ways:
            wrong, reason = self.disagreements(way, kind, expected)
            if len(wrong) > 1 and reason and way != "GCC":
                to_split.append(way)
                continue
            self.counts[f"{way} agrees"] += len(seeds) - len(wrong)
            fault = "fails" if reason else "differs"
            self.counts[f"{way} {fault}"] += len(wrong)
            for line in sorted(wrong) if way != "GCC" else []:
                print(f"{way} does not print '{line}'. {reason}", flush=True)
        if to_split:
            self.check(seeds[: len(seeds) // 2], to_split)
            self.check(seeds[len(seeds) // 2:], to_split)

    def run(self, seeds: Sequence[int]) -> None:
        for kind in sorted(set(map(kind_of, seeds))):
            alike = [seed for seed in seeds if kind_of(seed) == kind]
            ways = ["GCC", "depragma", "rewritten"]
            ways += ["simulator"] * (kind.family != "threads")
            ways = [way for way in ways if way not in self.options.without]
            while alike:
                self.first = alike[0]
                self.check(alike[: self.options.per_file], ways)
                del alike[: self.options.per_file]


def seed_parser(description: Optional[str], printed: str) -> ArgumentParser:
    """The arguments that every comparison of generated programs takes."""
    parser = ArgumentParser(description=description)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, nargs="?", default=1)
    parser.add_argument("--depragma", default="depragma")
    parser.add_argument("--clang", default="clang-22")
    parser.add_argument(
        "--print", action="store_true", help=f"only print {printed}"
    )
    return parser


def main() -> int:
    parser = seed_parser(__doc__, "the first program")
    parser.add_argument("--per-file", type=int, default=16)
    parser.add_argument(
        "--without", action="append", default=[], choices=["GCC", "simulator"]
    )
    options = parser.parse_args()
    if options.print:
        print(translation_unit([options.first]), end="")
        return 0
    with tempfile.TemporaryDirectory() as folder:
        comparison = Comparison(options, Path(folder))
        comparison.run(range(options.first, options.first + options.count))
    counts = +comparison.counts
    print(", ".join(f"{name}: {counts[name]}" for name in sorted(counts)))
    faults = [name for name in counts if not name.endswith("agrees")]
    return int(any(not name.startswith("GCC") for name in faults))


if __name__ == "__main__":
    sys.exit(main())
