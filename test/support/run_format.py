# A lit format for programs that check themselves.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Builds a program three ways, and expects each build to exit with 0.

The ways are the drop-in compiler over GCC, the same over Clang, and `depragma
translate` with `depragma config`. Comment lines in the program adjust them:

    // FLAGS: -std=c99         more flags
    // SOURCES: Inputs/more.c  more sources, relative to the program
    // THREADS: 2 4            the team sizes, in place of 1, 2 and 4
    // DEVICES: host separate  run at each size on each of these devices

FLAGS that name -fopenacc replace -fopenmp, unless they name that too.
RUN lines, if there are any, come after all that. With `--param translate-only`
the sources are translated and nothing is built.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lit.formats.base
import lit.TestRunner

DEFAULT_FLAGS = "-O2 -Wall -Wextra -Werror".split()
DEFAULT_THREADS = ["1", "2", "4"]
TIMEOUT_SECONDS = 60
NOT_FOR_GCC = re.compile(r"-fopen(mp|acc)$|-W(no-)?(error=)?depragma")


@dataclass
class Program:
    is_cxx: bool
    sources: list[str]
    flags: list[str]
    threads: list[str]
    devices: list[str]


def read_program(path: Path) -> Program:
    text = path.read_text(encoding="latin-1")

    def setting(name: str) -> list[str]:
        lines = re.findall(
            rf"^\s*(?://|/\*) *{name}:(.*?)(?:\*/)?\s*$", text, re.MULTILINE
        )
        return " ".join(lines).split()

    flags = setting("FLAGS")
    family = [] if "-fopenacc" in flags else ["-fopenmp"]
    return Program(
        is_cxx=path.suffix != ".c",
        sources=["%s"] + ["%S/" + name for name in setting("SOURCES")],
        flags=family + DEFAULT_FLAGS + flags,
        threads=setting("THREADS") or DEFAULT_THREADS,
        devices=setting("DEVICES") or ["host"],
    )


def language(program: Program) -> list[str]:
    return ["-x", "c++" if program.is_cxx else "c"]


def run_commands(program: Program, binary: str) -> list[str]:
    return [
        f"env DEPRAGMA_DEVICE={device} OMP_NUM_THREADS={count} "
        f"timeout {TIMEOUT_SECONDS} {binary}"
        for device in program.devices
        for count in program.threads
    ]


def wrapper_commands(program: Program, compiler: str) -> list[str]:
    wrapper = (
        f"env DEPRAGMA_CXX=%{compiler} %depragma-cxx"
        if program.is_cxx
        else f"env DEPRAGMA_CC=%{compiler} %depragma-cc"
    )
    binary = f"%t.{compiler}"
    arguments = " ".join(language(program) + program.sources + program.flags)
    build = f"{wrapper} {arguments} -lm -o {binary}"
    return [build] + run_commands(program, binary)


def translated_sources(program: Program) -> list[str]:
    suffix = ".cpp" if program.is_cxx else ".c"
    return [f"%t.{n}{suffix}" for n in range(len(program.sources))]


def translate_commands(program: Program) -> list[str]:
    flags = " ".join(language(program) + program.flags)
    return [
        f"%depragma translate {source} -o {output} -- {flags}"
        for source, output in zip(program.sources, translated_sources(program))
    ]


def plain_build_commands(program: Program) -> list[str]:
    """Builds what `translate_commands` wrote, with no wrapper."""
    config = [
        f"%depragma config --{part} -- {' '.join(program.flags)} > %t.{part}"
        for part in ("cflags", "libs")
    ]
    folders = sorted({str(Path(s).parent) for s in program.sources[1:]})
    build = [
        "%gxx" if program.is_cxx else "%gcc",
        "@%t.cflags",
        *(f"-iquote {folder}" for folder in ["%S"] + folders),
        *translated_sources(program),
        *(flag for flag in program.flags if not NOT_FOR_GCC.match(flag)),
        "@%t.libs -lm -o %t.plain",
    ]
    return config + [" ".join(build)] + run_commands(program, "%t.plain")


class RunFormat(lit.formats.base.FileBasedTest):
    def execute(self, test: Any, lit_config: Any) -> Any:
        program = read_program(Path(test.getSourcePath()))
        commands = translate_commands(program)
        if "translate-only" not in lit_config.params:
            commands += plain_build_commands(program)
            gcc, clang = (
                ("gxx", "clangxx") if program.is_cxx else ("gcc", "clang")
            )
            commands += wrapper_commands(program, gcc)
            commands += wrapper_commands(program, clang)
        return lit.TestRunner.executeShTest(
            test, lit_config, False, preamble_commands=commands
        )
