# Plain loops for `acc kernels`, which may carry any dependence.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""The translator must run in order whatever it cannot prove independent."""

from source import LENGTH, Lines, Source, Variable, block

MOST_TRIPS = 7


class PlainLoops:
    def __init__(self, source: Source, out: Variable) -> None:
        self.source, self.out = source, out
        # A scalar that is no result is dead after the region.
        self.scalars = [
            source.result("u64", "3"),
            source.pick([source.result, source.local])("u64", "4"),
        ]
        self.shift = source.local("int", str(source.number(0, 3))).name
        self.counters: list[str] = []

    def subscript(self) -> str:
        source = self.source
        terms = [
            f"{source.pick([1, 1, 1, 2, 3])} * {counter}"
            for counter in self.counters
            if source.chance(0.85)
        ]
        terms.append(source.pick(["0", "0", "1", "9", self.shift]))
        total = " + ".join(terms)
        return f"{LENGTH - 1} - ({total})" if source.chance(0.1) else total

    def element(self, usual: str) -> str:
        index = usual if self.source.chance(0.7) else self.subscript()
        return self.source.use(self.out, index)

    def statement(self, usual: str) -> Lines:
        source = self.source
        scalar, element = source.pick(self.scalars).name, self.element(usual)
        value = source.expression(source.pick(self.counters), 1)
        return source.pick(
            [
                [f"{element} = {self.element(usual)} * 3 + {value};"],
                [f"{element} += {value};"],
                [f"{scalar} = {value};", f"{element} ^= {scalar};"],
                [f"{element} += {scalar};"],
                [f"{scalar} {source.pick('+^|')}= {element};"],
                [f"if ({element} % 3 == 0)", f"  {scalar} = {value};"],
                [f"if ({value} > {scalar})", f"  {scalar} = {value};"],
            ]
        )

    def loop(self) -> Lines:
        source = self.source
        name = source.name()
        declared = "int "
        if source.chance(0.3):
            source.declarations.append(f"int {name} = 0;")
            declared = ""
        trips = source.pick([str(MOST_TRIPS), self.shift, *self.counters])
        steps = source.pick(
            [
                f"{name} = 0; {name} < {trips}; {name}++",
                f"{name} = 1; {name} <= {trips}; {name} += 2",
                f"{name} = {trips}; {name} >= 0; {name}--",
            ]
        )
        self.counters.append(name)
        usual = self.subscript()
        body: Lines = []
        for _ in range(source.number(1, 2)):
            is_nest = len(self.counters) == 1 and source.chance(0.3)
            body += self.loop() if is_nest else self.statement(usual)
        self.counters.pop()
        return block(body, f"for ({declared}{steps})")

    def statements(self) -> Lines:
        count = self.source.number(1, 3)
        return block([line for _ in range(count) for line in self.loop()])
