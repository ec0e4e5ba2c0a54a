# Whole generated programs.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""A seed makes a race-free program, which prints a hash of its results."""

from collections.abc import Sequence
from typing import NamedTuple

from regions import region
from source import INTEGERS, LENGTH, Lines, Source, block

FAMILIES = ("threads", "target", "threads", "acc")


class Kind(NamedTuple):
    """What the programs of one file must have in common."""

    is_cxx: bool
    family: str


def kind_of(seed: int) -> Kind:
    return Kind(seed % 8 >= 4, FAMILIES[seed % 4])


def statements(source: Source) -> Lines:
    for _ in range(source.number(1, 4)):
        source.inputs.append(source.scalar())
    for _ in range(source.number(1, 2)):
        source.inputs.append(source.array(source.pick([*INTEGERS])))
    out = source.array("u64")
    source.results += [out, *source.inputs]
    lines: Lines = []
    for _ in range(source.number(1, 2)):
        lines += region(source, out)
    for each in source.results:
        if "@" in each.pattern:
            lines.append(f"for (int q = 0; q < {LENGTH}; q++)")
        lines.append(f"hash = hash * 1000003 + (u64)(long){each.at('q')};")
    return ["u64 hash = 7;", *source.declarations, *lines, "return hash;"]


def program(seed: int) -> Lines:
    """Defines `u64 programSEED(void)`, and no name that another seed does."""
    source = Source(seed, *kind_of(seed))
    shapes = ["function", "template", "member", "lambda"]
    shape = source.pick(shapes) if source.is_cxx else "function"
    source.is_member = shape == "member"
    if shape in ("template", "member"):
        source.scalar_types += ["T"] * 4
    body = statements(source)
    inner, entry = f"inner{seed}", f"static u64 program{seed}(void)"
    if shape == "template":
        lines = block(body, f"template <class T> static u64 {inner}()")
        body = [f"u64 one = {inner}<short>();"]
        body += [f"return one ^ {inner}<u64>();"]
    elif shape == "member":
        members = [*source.members, "public:", *block(body, "u64 run()")]
        lines = block(members, f"template <class T> class {inner}") + [";"]
        body = [f"return {inner}<int>().run();"]
    elif shape == "lambda":
        lines = []
        body = block(body, "return [](auto) -> u64") + ["(0);"]
    else:
        lines = []
    return [*source.file_scope, *lines, *block(body, entry), ""]


def translation_unit(seeds: Sequence[int]) -> str:
    lines = ["#include <stdio.h>", "typedef unsigned long long u64;", ""]
    for seed in seeds:
        lines += program(seed)
    calls = [f'printf("{n} %llx\\n", program{n}());' for n in seeds]
    return "\n".join(lines + block(calls, "int main(void)")) + "\n"
