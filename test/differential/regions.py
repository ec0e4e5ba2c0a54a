# The constructs of a generated program.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

from bodies import ParallelLoop
from kernels import PlainLoops
from source import Lines, Source, Variable, block

COMBINED = [
    "parallel for",
    "parallel for",
    "parallel for simd",
    "parallel loop",
    "parallel master taskloop",
    "simd",
]
ON_DEVICE = {
    "target": [
        "target teams distribute parallel for",
        "target teams distribute parallel for simd",
        "target teams distribute",
        "target parallel for",
        "target teams loop",
    ],
    "acc": [
        "parallel loop",
        "parallel loop gang",
        "parallel loop gang vector",
        "kernels loop independent",
        "kernels loop",
        "serial loop",
    ],
}


def host_loop(source: Source, out: Variable, name: str, *more: str) -> Lines:
    loop = ParallelLoop(source, out, name)
    statement = loop.statement()
    return source.directive(name, [*loop.clauses, *more]) + statement


def team_clauses(source: Source) -> list[str]:
    choices = ["num_threads(3)", f"if (parallel: {source.number(0, 1)})"]
    return [clause for clause in choices if source.chance(0.2)]


def change_input(source: Source) -> Lines:
    """What later code must not read from a stale copy."""
    chosen = [each for each in source.inputs if each.can_write]
    if not chosen:
        return [";"]
    target = source.use(source.pick(chosen), "5")
    return [f"{target} = (char)({source.expression('2')} % 100);"]


def tasks(source: Source, out: Variable) -> Lines:
    counter, chain = source.name(), source.result("u64", "1")
    element = source.use(out, counter)
    clauses = [source.pick(["untied", f"if ({counter} % 2)", "final(1)"])]
    work = [f"{element} += {source.expression(counter)};"]
    if source.chance(0.5):
        clauses.append(f"depend(inout: {chain.name})")
        work.append(f"{chain.name} = {chain.name} * 5 + {counter};")
    head = f"for (int {counter} = 0; {counter} < 9; {counter}++)"
    loop = block(source.directive("task", clauses) + block(work), head)
    if source.chance(0.5):
        return source.directive("taskgroup") + loop
    return loop + source.directive("taskwait")


def by_one_thread(source: Source, out: Variable) -> Lines:
    kind = source.number(0, 3)
    if kind == 0:
        return tasks(source, out)
    if kind == 1:
        return host_loop(source, out, source.pick(["taskloop", "simd"]))
    if kind == 2:
        task = source.directive("task") + change_input(source)
        return task + source.directive("taskwait")
    return change_input(source)


def step_of_team(source: Source, out: Variable) -> Lines:
    """It ends with a barrier."""
    barrier = source.directive("barrier")
    kind = source.number(0, 7)
    if kind < 2:
        return host_loop(source, out, source.pick(["for", "for", "for simd"]))
    if kind == 2:
        return host_loop(source, out, "for", "nowait") + barrier
    if kind == 3:
        return source.directive("single") + block(by_one_thread(source, out))
    if kind == 4:
        alone = block(by_one_thread(source, out))
        return source.directive("master") + alone + barrier
    if kind == 5:
        parts: Lines = []
        for index in map(str, range(source.number(1, 4))):
            parts += source.directive("section")
            parts += [f"{source.use(out, index)} ^= {source.expression('1')};"]
        return source.directive("sections") + block(parts)
    # Each thread gets a variable of its own, with the same value.
    name = source.name()
    lines = [f"unsigned {name} = {source.expression('3')};"]
    if kind == 6:
        lines += source.directive("single", [f"copyprivate({name})"])
        lines += [f"{name} += 4;"]
    source.inputs.append(Variable(name, f"({name})", "", False, False))
    return lines + barrier


def host_region(source: Source, out: Variable) -> Lines:
    if source.chance(0.5):
        name = source.pick(COMBINED)
        more = team_clauses(source) if name != "simd" else []
        return host_loop(source, out, name, *more)
    outer_inputs = list(source.inputs)
    steps: Lines = []
    for _ in range(source.number(1, 3)):
        steps += step_of_team(source, out)
    source.inputs = outer_inputs
    return source.directive("parallel", team_clauses(source)) + block(steps)


def data_clause(source: Source, variable: Variable, comes_back: bool) -> str:
    item = variable.section or variable.name
    if source.family == "acc":
        return f"{'copy' if comes_back else 'copyin'}({item})"
    return f"map({'tofrom' if comes_back else 'to'}: {item})"


def array_clauses(source: Source, out: Variable) -> list[str]:
    """Arrays that are not reached through a pointer need none."""
    return [
        data_clause(source, each, each is out)
        for each in source.used
        if each.section or ("@" in each.pattern and source.chance(0.5))
    ]


def kernels_region(source: Source, out: Variable) -> Lines:
    source.used = []
    statements = PlainLoops(source, out).statements()
    return source.directive("kernels", array_clauses(source, out)) + statements


def device_region(source: Source, out: Variable) -> Lines:
    if source.family == "acc" and source.chance(0.4):
        return kernels_region(source, out)
    source.used = []
    name = source.pick(ON_DEVICE[source.family])
    loop = ParallelLoop(source, out, name)
    statement = loop.statement()
    clauses = loop.clauses
    clauses += [data_clause(source, each, True) for each in loop.written]
    arrays = array_clauses(source, out)
    if name.startswith(("parallel", "target teams")) and source.chance(0.3):
        unit = "gangs" if source.family == "acc" else "teams"
        clauses.append(f"num_{unit}({source.number(1, 5)})")
    waits: Lines = []
    if source.chance(0.15):
        clauses.append("async(2)" if source.family == "acc" else "nowait")
        wait = "wait(2)" if source.family == "acc" else "taskwait"
        waits = source.directive(wait)
    has_own_data = not arrays or source.chance(0.6)
    lines = source.directive(name, clauses + arrays * has_own_data) + statement
    if waits or source.chance(0.3):
        lines = block(lines + waits)
    if has_own_data:
        return lines
    data = "data" if source.family == "acc" else "target data"
    return source.directive(data, arrays) + lines


def region(source: Source, out: Variable) -> Lines:
    lines = (device_region if source.on_device else host_region)(source, out)
    kind = source.number(0, 7)
    if kind == 0:
        lines = ["if (hash != 1)", *lines, "else", "  hash++;"]
    elif kind == 1:
        lines = ["for (int again = 0; again < 2; again++)", *lines]
    elif kind == 2:
        lines = ["switch (hash != 1) {", "case 1:", *lines, "}"]
    return lines + change_input(source)
