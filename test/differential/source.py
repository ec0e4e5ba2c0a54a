# The variables, expressions and spellings of a generated program.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""All arithmetic is on `u64`, which wraps, so nothing is undefined."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeVar

Lines = list[str]
Item = TypeVar("Item")

LENGTH = 64
INTEGERS = {
    "signed char": (-(2**7), 2**7 - 1),
    "unsigned char": (0, 2**8 - 1),
    "short": (-(2**15), 2**15 - 1),
    "unsigned short": (0, 2**16 - 1),
    "int": (-(2**31), 2**31 - 1),
    "unsigned": (0, 2**32 - 1),
    "long": (1 - 2**63, 2**63 - 1),
    "unsigned long": (0, 2**64 - 1),
}
# Names that generated code, the runtime or CUDA might want too.
AWKWARD_NAMES = """
    a b i j n x begin end last data arg size value index count sum dp_data
    dp_arg dp_mine dp_work dp_range dp_trips dp_on warpSize min max dp
""".split()


def indent(lines: Lines) -> Lines:
    return [line if line.startswith("#") else "  " + line for line in lines]


def block(lines: Lines, head: str = "") -> Lines:
    return [f"{head} {{".lstrip(), *indent(lines), "}"]


@dataclass(eq=False)
class Variable:
    name: str
    # An lvalue of it, with `@` for an index below LENGTH.
    pattern: str
    # What a data clause must name, if it is reached through a pointer.
    section: str = ""
    # Whether a data-sharing clause may name it.
    can_list: bool = True
    can_write: bool = True

    @property
    def is_scalar(self) -> bool:
        return self.pattern == self.name

    def at(self, index: str) -> str:
        return self.pattern.replace("@", index)


class Source:
    """One program as it is being written."""

    def __init__(self, seed: int, is_cxx: bool, family: str) -> None:
        self.random = Random(seed)
        self.seed, self.is_cxx, self.family = seed, is_cxx, family
        self.on_device = family != "threads"
        self.file_scope: Lines = []
        self.members: Lines = []
        self.declarations: Lines = []
        self.inputs: list[Variable] = []
        self.results: list[Variable] = []
        self.used: list[Variable] = []
        self.scalar_types = [*INTEGERS]
        self.is_member = False
        self.names = self.random.sample(AWKWARD_NAMES, 12)
        self.count = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, items: Sequence[Item]) -> Item:
        return self.random.choice(items)

    def number(self, lowest: int, highest: int) -> int:
        return self.random.randint(lowest, highest)

    def unique(self, stem: str) -> str:
        self.count += 1
        return f"{stem}{self.seed}_{self.count}"

    def name(self) -> str:
        if self.names and self.chance(0.5):
            return self.names.pop()
        self.count += 1
        return f"v{self.count}"

    def macro(self, text: str, parameters: str = "") -> str:
        name = self.unique("M")
        place = self.file_scope if self.chance(0.7) else self.declarations
        place.append(f"#define {name}{parameters} {text}")
        return name

    def local(self, type_name: str, value: str) -> Variable:
        name = self.name()
        if self.chance(0.1) and type_name in INTEGERS:
            alias = self.unique("t")
            self.declarations.append(f"typedef {type_name} {alias};")
            type_name = alias
        self.declarations.append(f"{type_name} {name} = {value};")
        return Variable(name, name)

    def result(self, type_name: str, value: str) -> Variable:
        self.results.append(self.local(type_name, value))
        return self.results[-1]

    def scalar(self) -> Variable:
        type_name = self.pick(self.scalar_types)
        value = str(self.number(1, 99))
        kind = self.pick(
            "plain plain const static global register alias enum".split()
        )
        if self.is_member and self.chance(0.4):
            name = self.unique("m")
            self.members.append(f"{type_name} {name} = {value};")
            return Variable(name, name, can_list=not self.on_device)
        if kind == "global":
            name = self.unique("g")
            self.file_scope.append(f"static long {name} = {value};")
            return Variable(name, name)
        if kind == "enum":
            name = self.name()
            self.declarations.append(f"enum {{ {name} = {value} }};")
            return Variable(name, f"(int){name}", "", False, False)
        if kind == "alias" and not self.on_device:
            target = self.local(type_name, value)
            target.can_list = False
            self.inputs.append(target)
            if self.is_cxx and self.chance(0.5):
                name = self.local(f"{type_name} &", target.name).name
                return Variable(name, f"({name})", can_list=False)
            name = self.local(f"{type_name} *", f"&{target.name}").name
            return Variable(name, f"(*{name})")
        if kind in ("const", "static") or (
            kind == "register" and not self.is_cxx and not self.on_device
        ):
            type_name = f"{kind} {type_name}"
        made = self.local(type_name, value)
        made.can_write = kind != "const"
        return made

    def array(self, element: str) -> Variable:
        kinds = "fixed pointer pointer static global rows struct".split()
        kind = self.pick(kinds + ([] if self.is_cxx else ["vla", "vla-rows"]))
        name = self.unique("g") if kind == "global" else self.name()
        made = Variable(name, f"{name}[@]")
        declare = self.declarations.append
        if kind.endswith("rows"):
            made.pattern = f"{name}[(@) / 8][(@) % 8]"
        if kind.startswith("vla"):
            shape = [8, 8] if kind == "vla-rows" else [LENGTH]
            sizes = [self.local("int", str(size)).name for size in shape]
            declare(f"{element} {name}[{']['.join(sizes)}];")
            declare(f"{sizes[-1]} = 1;")
        elif kind == "pointer":
            store = self.unique("store")
            declare(f"{element} {store}[{LENGTH + 2}];")
            restrict = self.pick(["", "", "__restrict ", "const "])
            declare(f"{element} *{restrict}{name} = {store} + 1;")
            made.section = f"{name}[{self.pick(['0', ''])}:{LENGTH}]"
        elif kind == "struct":
            # A member has the variable's own name.
            tag = self.pick([self.unique("s"), ""])
            fields = f"char pad; {element} {name}[{LENGTH}];"
            declare(f"struct {tag} {{ {fields} }} {name};")
            made.pattern = f"{name}.{name}[@]"
        else:
            shape_text = "[8][8]" if kind == "rows" else f"[{LENGTH}]"
            storage = "static " if kind in ("static", "global") else ""
            place = self.file_scope if kind == "global" else self.declarations
            place.append(f"{storage}{element} {name}{shape_text};")
        declare(f"for (int q = 0; q < {LENGTH}; q++)")
        declare(f"  {made.at('q')} = ({element})(q * {self.number(1, 9)});")
        return made

    def use(self, variable: Variable, index: str = "0") -> str:
        """An lvalue, perhaps through a macro that hides its name."""
        if variable not in self.used:
            self.used.append(variable)
        if self.chance(0.1):
            return f"{self.macro(variable.at('(k_)'), '(k_)')}({index})"
        if self.chance(0.1):
            return f"{self.macro('(v_)', '(v_)')}({variable.at(index)})"
        return variable.at(index)

    def expression(self, index: str, depth: int = 2) -> str:
        if depth > 0 and self.chance(0.7):
            left, right = (self.expression(index, depth - 1) for _ in "lr")
            if self.chance(0.1):
                return f"{self.function()}({left}, {right})"
            if self.is_cxx and self.chance(0.05):
                return f"[&](u64 z) {{ return z + {left}; }}({right})"
            return f"({left} {self.pick('+-*^')} {right})"
        variable = self.pick(self.inputs)
        kind = self.number(0, 19)
        if kind == 0:
            return f"(u64)sizeof({self.name_of(variable)})"
        if kind == 1:
            spell = self.macro("(sizeof(#v_) + sizeof(v_))", "(v_)")
            return f"(u64){spell}({self.name_of(variable)})"
        if kind == 2:
            return self.pick(["(u64)sizeof(__func__)", "(u64)__LINE__"])
        if kind < 6:
            return f"(u64){index}"
        place = f"({index} + {self.number(0, 9)}) % {LENGTH}"
        return f"(u64){self.use(variable, place)}"

    def name_of(self, variable: Variable) -> str:
        if variable not in self.used:
            self.used.append(variable)
        return variable.name

    def function(self) -> str:
        name = self.unique("f")
        if self.family == "acc":
            self.file_scope.append("#pragma acc routine seq")
        self.file_scope.append(
            f"static u64 {name}(u64 l, u64 r) {{ return l * 3 + (r >> 1); }}"
        )
        return name

    def directive(self, name: str, clauses: Sequence[str] = ()) -> Lines:
        shuffled = self.random.sample(clauses, len(clauses))
        words = ["acc" if self.family == "acc" else "omp", name, *shuffled]
        text = " ".join(words)
        kind = self.number(0, 19)
        if kind == 0:
            return [f'_Pragma("{text}")']
        if kind == 1:
            return [self.macro(f'_Pragma("{text}")')]
        if kind == 2:
            spell = self.macro("_Pragma(#__VA_ARGS__)", "(...)")
            return [f"{spell}({text})"]
        if kind == 3:
            return ["#pragma " + " \\\n    ".join(words) + " // a comment"]
        if kind == 4:
            guard = "_OPENACC" if self.family == "acc" else "_OPENMP"
            return [f"#ifdef {guard}", f"#  pragma {text}", "#endif"]
        return [f"#pragma {text}"]
