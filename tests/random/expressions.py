"""Random C++ expressions without undefined behaviour. In a kernel, `i` is the item's index and `n` the count."""

from dataclasses import dataclass, replace
from random import Random

INTEGERS = ["u8", "i8", "u16", "i16", "u32", "u32", "i32", "i32", "u64", "i64"]
REALS = ["float", "double"]
PLANES = 4
ARRAY_LENGTH = 8


@dataclass(frozen=True)
class Scope:
    variables: tuple[tuple[str, str], ...] = ()  # each a name and a type
    arrays: tuple[tuple[str, str], ...] = ()
    common: tuple[str, ...] = ()  # small, not negative, and the same in all items that are at one iteration
    counters: tuple[str, ...] = ()  # small and not negative
    records: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()  # each just after a loop that this scope is in
    depth: int = 0
    in_loop: bool = False
    in_helper: bool = False
    whole_group: bool = True

    def inner(self, **changes: object) -> "Scope":
        return replace(self, depth=self.depth + 1, **changes)  # type: ignore[arg-type]


class Expressions:
    def __init__(self, random: Random) -> None:
        self.random = random

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def small(self, most: int = 9) -> int:
        return self.random.randint(1, most)

    def common(self, scope: Scope) -> str:
        """An unsigned value that the items share."""
        leaf = self.pick("p", "q", "u32(n)", f"words[{self.small(3)}]", *(f"u32({name})" for name in scope.common * 2))
        return self.pick(leaf, f"({leaf} * {self.small()}u + q)", f"({leaf} ^ (p >> {self.small()}))")

    def index(self, scope: Scope) -> str:
        """An index below PLANES * n, most often in a form that a vectoriser could recognise."""
        step, plane = self.small(20), self.random.randrange(PLANES)
        counter = self.pick("0", *scope.common, *scope.counters)
        return self.pick(
            "i",
            "i",
            f"{plane} * n + i",
            f"{self.random.randint(plane + 1, PLANES)} * i + {plane}",
            "n - 1 - i",
            f"{counter} % {PLANES} * n + i",
            f"std::clamp<int>(i + {counter} - {step}, 0, n - 1)",
            f"(i + {step}) % n",
            "(u32(i) + n - 1) % n",
            f"i >= {step} ? u32(i) - {step} : 0",
            "i == 0 ? n - 1 : i - 1",
            f"i / ({self.common(scope)} % 70 + 1)",
            f"u32(i) >> {self.small(6)}",
            f"u32(i) & {2 ** self.small(7) - 1}",
            f"std::min<u64>(u64(i) ^ {self.pick('1', '32', '64')}, n)",
            f"u8(i + {step * 12}) % n",
            f"(u32(i) + 0xfffffff0u) % ({PLANES}u * n)",
            f"{self.common(scope)} % n",
            f"u32({self.leaf(scope, 'u32')}) % n",
        )

    def load(self, scope: Scope) -> str:
        at, step = self.index(scope), self.small(20)
        return self.pick(
            f"words[{at}]",
            f"bytes[{at}]",
            f"longs[{at}]",
            f"records[{at}].{self.pick('key', 'flag', 'pair[1]', 'pair[i % 2]')}",
            f"i32(reals[{at}])",
            f"(i >= {step} ? words[{self.pick('i', 'u32(i)', 'u16(i)')} - {step}] : p)",
            f"(i + {step} < n ? bytes[{PLANES - 1} * n + i + {step}] : 1)",
            f"({self.leaf(scope, 'u32')} & 1 ? &words[0] : &words[0] + n)[i]",
        )

    def element(self, scope: Scope, name: str) -> str:
        at = self.pick(self.common(scope), self.common(scope), self.leaf(scope, "u32"))
        return f"{name}[{at} % {ARRAY_LENGTH}]"

    def leaf(self, scope: Scope, kind: str) -> str:
        names = [name for name, _ in scope.variables] * 3 + list(scope.counters)
        if kind not in REALS:
            names = [f"i32({name})" if dict(scope.variables).get(name) in REALS else name for name in names]
        constant = self.pick(str(self.small()), str(self.random.getrandbits(32)) + "u", "-1")
        return f"{kind}({self.pick('i', constant, self.common(scope), *names)})"

    def value(self, scope: Scope, kind: str, depth: int = 2) -> str:
        chance = self.random.random()
        if depth == 0 or chance < 0.15:
            text = self.leaf(scope, kind)
        elif chance < 0.35:
            text = f"{kind}({self.load(scope)})"
        elif chance < 0.45 and scope.arrays:
            text = f"{kind}({self.element(scope, self.random.choice(scope.arrays)[0])})"
        elif chance < 0.52:
            text = f"{kind}(i32({self.value(scope, self.pick(*INTEGERS, *REALS), depth - 1)}))"
        else:
            text = self.operation(scope, kind, depth - 1)
        return f"bounded({text})" if kind in REALS else text

    def operation(self, scope: Scope, kind: str, depth: int) -> str:
        a, b = self.value(scope, kind, depth), self.value(scope, kind, depth)
        either = [f"std::{self.pick('min', 'max')}<{kind}>({a}, {b})", f"({self.condition(scope, depth)} ? {a} : {b})"]
        if kind in REALS:
            return self.pick(*either, *(f"{a} {sign} {b}" for sign in "+-*"), f"std::floor({a})", f"std::fabs({a})")
        wide, bits = ("u64", 64) if kind.endswith("64") else ("u32", 32)
        text = self.pick(
            *either,
            *(f"{wide}({a}) {sign} {wide}({b})" for sign in "++--*&|^"),
            f"{wide}({a}) << ({wide}({b}) % {bits})",
            f"{a} >> {self.small(7)}",
            f"{self.pick('quotient', 'rest')}<{kind}>({a}, {b})",
            f"{a} {self.pick('/', '%')} {self.small(100)}",
            f"std::{self.pick('popcount', 'countl_zero', 'countr_zero')}({wide}({a}))",
            f"std::rotl({wide}({a}), {self.small(20)})",
        )
        return f"{kind}({text})"

    def common_condition(self, scope: Scope) -> str:
        return f"{self.common(scope)} % {self.small(3) + 1} {self.pick('==', '!=')} 0"

    def condition(self, scope: Scope, depth: int = 1) -> str:
        kind = self.pick(*INTEGERS, "float")
        return self.pick(
            self.common_condition(scope),
            self.common_condition(scope),
            f"i {self.pick('<', '>=', '==', '!=')} {self.small(70)}",
            f"{self.value(scope, 'u32', depth)} % {self.small(4) + 1} {self.pick('==', '!=')} 0",
            f"{self.leaf(scope, kind)} {self.pick('<', '>=')} {self.value(scope, kind, depth)}",
            f"(i % {self.small(5) + 1} == 0 {self.pick('&&', '||')} {self.common_condition(scope)})",
        )
