# The heads of generated loops.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

from dataclasses import dataclass
from typing import Optional

from source import INTEGERS, Source, Variable

MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!="}


@dataclass
class Loop:
    head: str
    # The iteration's number, from 0.
    index: str
    trips: int
    # The counter, if it is declared before the loop.
    outer_counter: Optional[Variable] = None


def literal(value: int) -> str:
    if value >= 2**63:
        return f"{value}UL"
    return f"({value})" if value < 0 else str(value)


def invariant(source: Source, type_name: str, value: int) -> str:
    """A bound or a step: a constant, a macro or a variable."""
    kind = source.number(0, 3)
    if kind == 0:
        return source.macro(literal(value))
    if kind == 1:
        return literal(value)
    return source.use(source.local(type_name, literal(value)))


def step_text(source: Source, name: str, step: int, is_signed: bool) -> str:
    sign = "+" if step > 0 else "-"
    if abs(step) == 1 and source.chance(0.7):
        return source.pick([name + 2 * sign, 2 * sign + name])
    if is_signed and source.chance(0.2):
        return f"{name} += {invariant(source, 'int', step)}"
    size = invariant(source, "int", abs(step))
    forms = [f"{name} {sign}= {size}", f"{name} = {name} {sign} {size}"]
    if step > 0:
        forms.append(f"{name} = {size} + {name}")
    return source.pick(forms)


def counted_loop(source: Source, most: int, own_counter: bool = False) -> Loop:
    """It may run up or down, and at either end of its counter's range."""
    type_name = source.pick([*INTEGERS, "int", "int"])
    lowest, highest = INTEGERS[type_name]
    trips = 0 if source.chance(0.05) else source.number(1, most)
    size = source.pick([1, 1, 2, 3])
    span = size * (trips + 1)
    low = source.pick([lowest, highest - span, max(lowest, -7), 0])
    step = source.pick([size, size, -size])
    start = low + size if step > 0 else low + span - size
    final = start + step * (trips - 1)
    test = source.pick(["<", "<="] if step > 0 else [">", ">="])
    slack = source.number(0, size - 1) + (len(test) == 1)
    bound = final + (slack if step > 0 else -slack)

    name = source.name()
    outer = None
    if not own_counter and source.chance(0.25):
        source.declarations.append(f"{type_name} {name} = 0;")
        outer = Variable(name, name)
    advance = step_text(source, name, step, lowest < 0)
    is_unit = advance.strip("+-") == name
    if is_unit and len(test) == 1 and source.family != "acc":
        test = source.pick([test, "!="])
    is_wider = highest < 2**32 and not source.is_cxx and source.chance(0.3)
    limit = invariant(source, "long" if is_wider else type_name, bound)
    condition = source.pick(
        3 * [f"{name} {test} {limit}"] + [f"{limit} {MIRRORED[test]} {name}"]
    )
    first = f"{name} = {invariant(source, type_name, start)}"
    declared = first if outer else f"{type_name} {first}"
    ends = [f"(u64){name}", f"(u64){literal(start)}"]
    distance = " - ".join(ends if step > 0 else reversed(ends))
    head = f"for ({declared}; {condition}; {advance})"
    return Loop(head, f"(({distance}) / {size})", trips, outer)


def pointer_loop(source: Source, most: int) -> Loop:
    row, name, trips = source.unique("row"), source.name(), most
    source.declarations.append(f"short {row}[{trips}] = {{0}};")
    if source.is_cxx and source.chance(0.5):
        return Loop(f"for (short &{name} : {row})", f"(&{name} - {row})", most)
    test = source.pick(["<", "!="])
    head = f"for (short *{name} = {row}; {name} {test} {row} + {trips}; "
    return Loop(f"{head}{name}++)", f"({name} - {row})", trips)


def loop_nest(source: Source) -> list[Loop]:
    """One loop or two, with no more iterations in all than an array has."""
    if not source.on_device and source.chance(0.1):
        return [pointer_loop(source, source.number(1, 40))]
    if source.chance(0.7):
        return [counted_loop(source, 30)]
    if source.family == "threads" and source.chance(0.3):
        row, column = source.name(), source.name()
        rows = f"for (int {row} = 0; {row} < 7; {row}++)"
        start, end = source.pick([("0", row), (row, "7")])
        test = f"{column} <= {end}"
        columns = f"for (int {column} = {start}; {test}; {column}++)"
        return [Loop(rows, row, 7), Loop(columns, column, -1)]
    return [counted_loop(source, 8), counted_loop(source, 8)]
