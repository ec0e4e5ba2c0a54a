# Compares generated CUDA kernels with hand-written twins, with no GPU.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Registers, spills and stack come from ptxas, for sm_90. Executed PTX
instructions and 32-byte memory transactions come from the simulator."""

import json
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

SOURCES = Path(__file__).resolve().parent / "gpu"
KERNELS = ("saxpy", "dot", "stencil", "product")
GENERATED = ("OpenACC", "OpenMP")
MOST_INSTRUCTIONS = 1.25
MOST_EXTRA_REGISTERS = 8
# The twins are coalesced. A reduction's partial results add a little to them.
MOST_TRANSACTIONS = 1.05
# Machine code from the very PTX that is simulated.
ASSEMBLE = ["-gencode=arch=compute_75,code=sm_90", "-Xptxas=-v"]
ENTRY = re.compile(
    r"Function properties for (\S+)\s+(\d+) bytes stack frame, (\d+) bytes "
    r"spill stores.*\n.*Used (\d+) registers"
)


@dataclass
class Resources:
    stack: int
    spills: int
    registers: int


@dataclass
class Cost(Resources):
    """The most of each resource and the sum of each count, over launches."""

    instructions: int
    transactions: int
    checksum: str


def execute(*command: str | Path) -> str:
    """Gives standard output and standard error together."""
    run = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if run.returncode:
        sys.exit(f"{run.stdout}bench: {command[0]} failed")
    return run.stdout


def build(programs: Path, folder: Path) -> dict[str, Resources]:
    """Writes `compare`, and gives each kernel's resources by its symbol."""
    twins = folder / "twins.o"
    listing = execute(programs / "depragma", "config", "--nvccflags")
    flags = [*shlex.split(listing), *ASSEMBLE]
    log = execute("nvcc", *flags, "-c", SOURCES / "twins.cu", "-o", twins)
    log += execute(
        programs / "depragma-cc",
        *("-O2", "-fopenacc", "-fopenmp", "--depragma-target=cuda"),
        "--depragma-memory=mapped",
        *(f"--depragma-nvcc-flag={flag}" for flag in ASSEMBLE),
        *sorted(SOURCES.glob("*.c")),
        *(twins, "-o", folder / "compare"),
    )
    return {
        symbol: Resources(*map(int, numbers))
        for symbol, *numbers in ENTRY.findall(log)
    }


def measure(
    programs: Path, folder: Path, known: dict[str, Resources], *which: str
) -> Cost:
    counts = folder / "counts.json"
    simulate = (programs / "depragma", "sim", "--stats", counts, "--")
    checksum = execute(*simulate, folder / "compare", *which)
    launched = json.loads(counts.read_text())["kernels"]
    if not launched:
        sys.exit(f"bench: {' in '.join(which)} launched no kernel")
    used = [known[kernel["symbol"]] for kernel in launched]
    return Cost(
        stack=max(each.stack for each in used),
        spills=max(each.spills for each in used),
        registers=max(each.registers for each in used),
        instructions=sum(kernel["instructions"] for kernel in launched),
        transactions=sum(kernel["memory_transactions"] for kernel in launched),
        checksum=checksum,
    )


def describe(ours: Cost, twin: Cost) -> str:
    instructions = ours.instructions / twin.instructions
    transactions = ours.transactions / twin.transactions
    limits = {
        "registers": ours.registers <= twin.registers + MOST_EXTRA_REGISTERS,
        "spills": ours.spills == 0,
        "stack": ours.stack == 0,
        "instructions": instructions <= MOST_INSTRUCTIONS,
        "transactions": transactions <= MOST_TRANSACTIONS,
    }
    missed = [name for name, is_met in limits.items() if not is_met]
    return (
        f"{ours.registers:10}{twin.registers:8}{ours.spills:8}{ours.stack:7}"
        f"{instructions:14.2f}{transactions:14.2f}  "
        + (f"misses: {', '.join(missed)}" if missed else "meets the aims")
    )


def report(build_dir: Path, folder: Path, kernels: list[str]) -> None:
    programs = build_dir / "bin"
    known = build(programs, folder)
    print("\nCUDA kernels against hand-written twins (simulated)")
    print(f"{'':36}{'bytes':^15}{'times the twin':^28}".rstrip())
    print(
        f"{'registers':>28}{'twin':>8}{'spills':>8}{'stack':>7}"
        f"{'instructions':>14}{'transactions':>14}"
    )
    for kernel in kernels:
        twin = measure(programs, folder, known, kernel, "twin")
        for version in GENERATED:
            ours = measure(programs, folder, known, kernel, version)
            if ours.checksum != twin.checksum:
                sys.exit(f"bench: {kernel} in {version} gives a wrong result")
            label = f"{kernel}, {version}"
            print(f"{label:18}{describe(ours, twin)}", flush=True)
