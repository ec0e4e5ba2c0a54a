# Loops under a directive, whose iterations may run in any order.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Each effect adds statements, and the clauses that keep them free of races.

With its directives ignored, the loop gives the same results.
"""

from loops import counted_loop, loop_nest
from source import LENGTH, Lines, Source, Variable, block

# The operator, the types that it suits, and an update of `x` by `e`.
REDUCTIONS = [
    ("+", "unsigned,u64,unsigned char", "{x} += {e}"),
    ("+", "int,long,double,float", "{x} = {x} + (int)({e} % 100)"),
    ("*", "unsigned,u64", "{x} *= {e} | 1"),
    ("^", "unsigned short,u64", "{x} ^= {e}"),
    ("&", "unsigned,u64", "{x} &= ~(1U << {e} % 32)"),
    ("|", "int,u64", "{x} |= 1 << {e} % 30"),
    ("&&", "int,char", "{x} = {x} && {e} % 50"),
    ("||", "int,char", "{x} = {x} || !({e} % 50)"),
    ("max", "int,short,double", "if ((short){e} > {x}) {x} = (short){e}"),
    ("min", "long,float", "{x} = (short){e} < {x} ? (short){e} : {x}"),
]


class ParallelLoop:
    def __init__(self, source: Source, out: Variable, name: str) -> None:
        self.source, self.out, self.name = source, out, name
        self.words = name.split()
        self.is_acc = source.family == "acc"
        self.is_simd = "simd" in self.words or self.words[-1] == "loop"
        self.loops = loop_nest(source)
        self.is_rectangular = all(loop.trips >= 0 for loop in self.loops)
        self.clauses: list[str] = []
        # The scalars whose new values a device must send back.
        self.written: list[Variable] = []
        self.index = source.unique("k")
        self.body: Lines = []

    def value(self) -> str:
        return self.source.expression(self.index)

    def add_to_output(self, value: str) -> None:
        element = self.source.use(self.out, self.index)
        self.body.append(f"{element} = {element} * 3 + {value};")

    def private(self) -> None:
        source = self.source
        if source.chance(0.6):
            spare = source.local(source.pick(source.scalar_types), "0")
        else:
            name = source.name()
            source.declarations.append(f"unsigned {name}[3];")
            spare = Variable(name, f"{name}[{source.number(0, 2)}]")
        self.clauses.append(f"private({spare.name})")
        self.body.append(f"{spare.at('')} = {self.value()};")
        self.add_to_output(spare.at(""))

    def firstprivate(self) -> None:
        chosen = self.source.pick(self.source.inputs)
        clause = f"firstprivate({chosen.name})"
        if chosen.can_list and clause not in self.clauses:
            self.clauses.append(clause)
            self.add_to_output(f"(u64){chosen.at(self.index)}")

    def reduction(self) -> None:
        source = self.source
        operator, types, update = source.pick(REDUCTIONS)
        first = {"&&": "1", "||": "0"}.get(operator, "77")
        total = source.result(source.pick(types.split(",")), first)
        self.clauses.append(f"reduction({operator}: {total.name})")
        self.written.append(total)
        value = source.unique("e")
        self.body.append(f"const u64 {value} = {self.value()};")
        self.body.append(update.format(x=total.name, e=value) + ";")

    def array_reduction(self) -> None:
        bins = self.source.array("unsigned")
        self.source.results.append(bins)
        if bins.pattern != f"{bins.name}[@]" or bins.section:
            return
        part = self.source.pick(["", "[2:5]"])
        self.clauses.append(f"reduction(+: {bins.name}{part})")
        self.body.append(f"{bins.at(f'2 + {self.index} % 5')} += 3;")

    def lastprivate(self) -> None:
        if all(loop.trips > 0 for loop in self.loops):
            kept = self.source.result("unsigned", "0")
            self.clauses.append(f"lastprivate({kept.name})")
            self.written.append(kept)
            self.body.append(f"{kept.name} = {self.value()};")

    def linear(self) -> None:
        if len(self.loops) == 1 and self.loops[0].trips > 0:
            walker = self.source.result("long", "5")
            self.clauses.append(f"linear({walker.name}: 3)")
            self.add_to_output(walker.name)
            self.body.append(f"{walker.name} += 3;")

    def atomic(self) -> None:
        source = self.source
        total = source.result(source.pick(["unsigned", "u64"]), "1")
        self.written.append(total)
        value, operator = source.unique("e"), source.pick("+-^|")
        self.body.append(f"const unsigned {value} = {self.value()};")
        self.body += source.directive(source.pick(["atomic", "atomic update"]))
        self.body.append(f"{total.name} {operator}= {value};")

    def critical(self) -> None:
        total = self.source.result("u64", "1")
        name = self.source.pick(["critical", "critical(named)"])
        self.body += self.source.directive(name)
        self.body.append(f"{total.name} += {self.value()};")

    def ordered(self) -> None:
        if self.is_rectangular and not any(
            clause.startswith(("ordered", "linear")) for clause in self.clauses
        ):
            chain = self.source.result("u64", "1")
            self.clauses.append("ordered")
            self.body += self.source.directive("ordered")
            name = chain.name
            self.body.append(f"{name} = {name} * 7 + {self.index};")

    def inner_loop(self) -> None:
        source = self.source
        inner = counted_loop(source, 5, own_counter=True)
        total = source.unique("e")
        self.body.append(f"u64 {total} = 0;")
        choices = [] if self.is_simd else ["parallel for", "simd"]
        if self.is_acc:
            choices = ["loop vector", "loop worker"] * ("gang" in self.words)
        if choices and source.chance(0.7):
            clause = f"reduction(+: {total})"
            self.body += source.directive(source.pick(choices), [clause])
        value = source.expression(f"({self.index} + {inner.index})")
        self.body += [inner.head, f"  {total} += {value};"]
        self.add_to_output(total)

    def shadow(self) -> None:
        hidden = self.source.pick(self.source.inputs)
        if not hidden.is_scalar:
            return
        earlier, self.body = self.body, [f"short {hidden.name} = 11;"]
        self.add_to_output(self.value())
        self.body = earlier + block(self.body)

    def jump(self) -> None:
        label = self.source.unique("past")
        self.body.append(f"if ({self.index} % 3 == 1) goto {label};")
        self.add_to_output(self.value())
        self.body.append(f"{label}:;")

    def inactive_text(self) -> None:
        self.body.append("#ifdef NEVER_DEFINED")
        self.body.append(f"(void){self.source.pick(self.source.inputs).name};")
        self.body.append("#else")
        self.add_to_output(self.value())
        self.body.append("#endif")

    def add_effects(self) -> None:
        effects = [self.private, self.reduction, self.reduction, self.shadow]
        effects += [self.inner_loop, self.jump, self.inactive_text]
        if self.is_acc or self.words[-1] != "loop":
            effects += [self.atomic]
        if not self.source.on_device and self.words[-1] != "loop":
            effects += [self.lastprivate, self.array_reduction]
            effects += [self.firstprivate] * (self.words != ["simd"])
            effects += [self.critical] * (not self.is_simd)
        if self.name in ("for", "parallel for"):
            effects += [self.source.pick([self.ordered, self.linear])]
        if self.source.family == "target" and self.words[-1] != "loop":
            effects += [self.lastprivate]
        for _ in range(self.source.number(0, 3)):
            self.source.pick(effects)()
        self.add_to_output(self.value())

    def add_loop_clauses(self) -> None:
        source = self.source
        if len(self.loops) == 2:
            self.clauses.append("collapse(2)")
        has_schedule = self.is_rectangular and source.chance(0.6)
        if "for" in self.words and has_schedule:
            kind = source.pick(["static", "static", "dynamic", "guided"])
            chunk = source.pick(["", ", 1", ", 3", ", 1000"])
            self.clauses.append(f"schedule({kind}{chunk})")
        if "taskloop" in self.words and self.is_rectangular:
            sizes = ["grainsize(2)", "num_tasks(5)", "untied"]
            self.clauses.append(source.pick(sizes))
        if "distribute" in self.words and source.chance(0.3):
            self.clauses.append("dist_schedule(static, 4)")
        counter = self.loops[0].outer_counter
        if counter and self.loops[0].trips > 0 and not source.on_device:
            if len(self.loops) == 1 and source.chance(0.5):
                self.clauses.append(f"lastprivate({counter.name})")
                source.results.append(counter)

    def statement(self) -> Lines:
        """The loops and their body. `clauses` is complete after this."""
        self.add_effects()
        self.add_loop_clauses()
        number = " * 8 + ".join(loop.index for loop in self.loops)
        first = f"const unsigned {self.index} = ({number}) % {LENGTH};"
        heads = [loop.head for loop in self.loops]
        return heads[:-1] + block([first, *self.body], heads[-1])
