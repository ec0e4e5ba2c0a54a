# A lit format for programs that check themselves.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Builds a program three ways, and expects each build to exit with 0.

The ways are the drop-in compiler over GCC, the same over Clang, and `depragma
translate` with `depragma config`. Comment lines in the program adjust them:

    // FLAGS: -std=c99         more flags
    // SOURCES: Inputs/more.c  more sources, relative to the program
    // THREADS: 2 4            the team sizes, in place of 1, 2 and 4
    // DEVICES: host separate  run at each size on each of these devices
    // CPU-REGIONS: 1          so many regions may lack a kernel

A program that names DEVICES is also compiled once for CUDA, with machine code
for sm_75 and sm_90, and runs under the simulator in both kinds of memory.

FLAGS that name -fopenacc replace -fopenmp, unless they name that too.
RUN lines, if there are any, come after all that. With `--param translate-only`
the sources are translated and nothing is built; with `--param cuda-only`,
nothing but that for CUDA.
"""

import shlex
from pathlib import Path
from typing import Any

import lit.formats.base
import lit.TestRunner
from program import MEMORY_MODES, NOT_FOR_GCC, Program, read_program

TIMEOUT_SECONDS = 60
# Both are assembled from the one PTX, which spares nvcc a second compilation.
MACHINE_CODE = [
    f"--depragma-nvcc-flag=-gencode=arch=compute_75,code={architecture}"
    for architecture in ("sm_75", "sm_90")
]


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


def translate_commands(program: Program, for_cuda: bool = False) -> list[str]:
    if for_cuda and not program.uses_device:
        return []
    chosen = program.cuda_flags if for_cuda else program.flags
    flags = " ".join(language(program) + chosen)
    lines = "--line-directives" if program.checks_lines else ""
    return [
        f"%depragma translate {lines} {source} -o {output} -- {flags}"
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


def cuda_commands(program: Program) -> list[str]:
    if not program.uses_device:
        return []
    wrapper = "%depragma-cxx" if program.is_cxx else "%depragma-cc"
    build = " ".join([wrapper] + program.cuda_flags + MACHINE_CODE)
    objects = [f"%t.{n}.o" for n in range(len(program.sources))]
    commands = [
        f"{build} -g -c {' '.join(language(program))} {source} -o {output}"
        for source, output in zip(program.sources, objects)
    ]
    script = shlex.quote(str(Path(__file__).with_name("on_gpu.cmake")))
    for memory in MEMORY_MODES:
        commands += [
            f"{build} --depragma-memory={memory} {' '.join(objects)} -lm "
            f"-o %t.{memory}",
            f"timeout {TIMEOUT_SECONDS} %depragma sim --stats %t.json -- "
            f"cmake -DPROGRAM=%t.{memory} -DMEMORY={memory} "
            f"-DCPU_REGIONS={program.cpu_regions} -P {script}",
            """grep -q '^  "kernel_launches": [1-9]' %t.json""",
        ]
    return commands


def cpu_commands(program: Program) -> list[str]:
    gcc, clang = ("gxx", "clangxx") if program.is_cxx else ("gcc", "clang")
    return (
        translate_commands(program)
        + plain_build_commands(program)
        + wrapper_commands(program, gcc)
        + wrapper_commands(program, clang)
    )


class RunFormat(lit.formats.base.FileBasedTest):
    def execute(self, test: Any, lit_config: Any) -> Any:
        program = read_program(Path(test.getSourcePath()))
        if "translate-only" in lit_config.params:
            commands = translate_commands(program)
            commands += translate_commands(program, for_cuda=True)
        elif "cuda-only" in lit_config.params:
            commands = cuda_commands(program) or ["true"]
        else:
            commands = cpu_commands(program) + cuda_commands(program)
        return lit.TestRunner.executeShTest(
            test, lit_config, False, preamble_commands=commands
        )
