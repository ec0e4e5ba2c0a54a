# How a self-checking program asks to be built: see run_format.py.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

import re
from dataclasses import dataclass
from pathlib import Path

DEFAULT_FLAGS = "-O2 -Wall -Wextra -Werror".split()
DEFAULT_THREADS = ["1", "2", "4"]
MEMORY_MODES = ["managed", "unified", "mapped"]
NOT_FOR_GCC = re.compile(r"-fopen(mp|acc)$|-W(no-)?(error=)?depragma")


@dataclass
class Program:
    is_cxx: bool
    more_sources: list[str]
    flags: list[str]
    threads: list[str]
    devices: list[str]
    cpu_regions: int
    checks_lines: bool

    @property
    def uses_device(self) -> bool:
        return self.devices != ["host"]

    @property
    def sources(self) -> list[str]:
        """As lit spells them."""
        return ["%s"] + ["%S/" + name for name in self.more_sources]

    @property
    def cuda_flags(self) -> list[str]:
        """A region that has no kernel gets a warning."""
        quiet = ["-Wno-error=depragma-no-kernel"] if self.cpu_regions else []
        return self.flags + quiet + ["--depragma-target=cuda"]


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
        more_sources=setting("SOURCES"),
        flags=family + DEFAULT_FLAGS + flags,
        threads=setting("THREADS") or DEFAULT_THREADS,
        devices=setting("DEVICES") or ["host"],
        cpu_regions=sum(map(int, setting("CPU-REGIONS"))),
        checks_lines="__LINE__" in text or "source_location" in text,
    )
