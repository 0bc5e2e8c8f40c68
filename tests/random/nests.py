"""Loop nests of the kinds that the compiler rewrites: products, rows, columns, sparse rows, structs, permutations,
stencils, filters, and any of those with some of its indices as loops in the item.

Each reads `a`, `b` and `c`, and writes `out`. Their sizes are exact, and `c` or `a` may be `out` under another name.
"""

from dataclasses import dataclass
from math import prod
from random import Random

INTEGERS = ["u8", "u16", "u32", "u64"]
REALS = ["float", "float", "double"]
SIDES = [1, 3, 5, 13, 16, 24, 33, 50, 64, 100, 150, 270, 520]
STEPS = [0, 1, 7, 8, 9, 16, 31, 32, 33, 64, 100, 129, 260]
MOST_WORK = 2_000_000
WRAPS = [
    "p = (p + n) % n;",
    "p = (p % n + n) % n;",
    "if (p < 0) p += n; if (p >= n) p -= n;",
    "if (p < 0) p = n - 1; else if (p >= n) p = 0;",
    "p += n * (p < 0) - n * (p >= n);",
    "p = std::clamp(p, 0, n - 1);",
]


@dataclass
class Nest:
    extents: dict[str, int]  # of the range, by the names of its indices
    body: list[str]
    counts: tuple[int, int, int]  # of a, of b, and of c and out
    steps: int = 0
    may_overlap: bool = True
    a_may_be_out: bool = False
    shift: int = 0  # of out, if it is a
    own_loops: int = 0  # over the last extents


def offset(names: list[str]) -> str:
    """Row-major, for indices whose extents have their names in capitals."""
    text = names[0]
    for name in names[1:]:
        text = f"({text}) * {name.upper()} + {name}"
    return text


class Nests:
    def __init__(self, random: Random) -> None:
        self.random = random
        is_real = self.chance(0.65)
        self.sum = random.choice(REALS if is_real else ["u32", "u32", "u64"])
        usual = self.sum if self.chance(0.6) else None
        self.a, self.b = (usual or random.choice(INTEGERS + (REALS if is_real else [])) for _ in range(2))
        self.out = usual or random.choice(REALS if is_real else INTEGERS)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def shuffled(self, names: list[str]) -> list[str]:
        return self.random.sample(names, len(names))

    def sides(self, names: str, steps: int = 1) -> dict[str, int]:
        while True:
            extents = {name: self.random.choice(SIDES) for name in names}
            if prod(extents.values()) * max(steps, 4) <= MOST_WORK:
                return extents

    def guard(self, names: list[str], own: str) -> str:
        first, last = names[0], names[-1]
        tests = [f"{last} > {first}", f"{first} % 5 == 1", f"{last} % 3 == 0", f"c[{own}] > 40", f"{last} < 20"]
        leave = self.pick("return;", f"{{ out[{own}] = 7; return; }}")
        return f"if ({self.pick(*tests)}) {leave}" if self.chance(0.45) else ""

    def head(self, length: str = "K") -> str:
        return self.pick(
            *[f"for (I k = 0; k < {length}; ++k)"] * 5,
            f"for (I k = 1; k < {length}; ++k)",
            f"for (I k = 0; k < {length}; k += 2)",
            f"for (I k = {length}; k-- > 0;)",
            f"for (long k = 0; k != long({length}); ++k)",
        )

    def step(self, left: str, right: str) -> str:
        """Changes the variables `sum`, `other` and `place`."""
        p, q = f"S({left})", f"S({right})"
        return self.pick(
            *[f"sum += {p} * {q};"] * 3,
            f"{{ const S d = {p} - {q}; sum += d * d; }}",
            f"sum = std::max(sum, S({p} + {q}));",
            f"if (const S d = {p} + {q}; d > sum) sum = d, place = k;",
            f"{{ sum += {p} * {q}; other += {p} * {p}; }}",
            f"{{ other = sum; sum = sum / 2 + {p} * S({q} + 3) + S(k); }}",
            f"sum += {p} > 9 && {q} < 70 ? own : S(1);",
            f"{{ other = {p} - {q}; sum += other * own; }}",
            f"if ({p} > 5) sum += {q};",
            f"{{ if (sum > 900) break; sum += {p} + {q}; }}",
        )

    def reduction(self, names: list[str], left: str, right: str) -> list[str]:
        own = offset(self.shuffled(names) if self.chance(0.2) else names)
        lines = [self.guard(names, own)]
        if self.chance(0.15):
            start = self.pick(f"out[{own}] = 0;", f"out[{own}] *= 2;", "")
            return [*lines, start, f"{self.head()} out[{own}] += O(S({left}) * S({right}));"]
        result = "O(sum + other + S(place))"
        return [
            *lines,
            f"const S own = S(c[{own}]);",
            f"S sum = {self.pick('0', '0', 'own', f'S({names[-1]})')}, other = 1; u32 place = 0;",
            self.pick("", "", "", "", f"out[{own}] = 3;"),
            f"{self.head()} {self.step(left, right)}",
            f"{self.head()} {self.step(left, right)}" if self.chance(0.1) else "",
            self.pick(f"out[{own}] = {result};", f"out[{own}] += {result};", f"if (sum > own) out[{own}] = {result};"),
        ]

    def product(self) -> Nest:
        steps = self.random.choice(STEPS)
        extents = self.sides("zyx" if self.chance(0.2) else "yx", steps)
        names = list(extents)
        of_a, of_b = [*names[:-1], "k"], ["k", "x"]
        left, right = f"a[{offset(self.shuffled(of_a))}]", f"b[{offset(self.shuffled(of_b))}]"
        if self.chance(0.1):
            left = f"a[({offset(names[:-1])}) * 7 % Y * K + k]"
        items = prod(extents.values())
        counts = (items // extents["x"] * steps, extents["x"] * steps, items)
        return Nest(extents, self.reduction(names, left, right), counts, steps)

    def columns(self) -> Nest:
        steps = self.random.choice(STEPS)
        extents = self.sides("yx", steps) if self.chance(0.4) else {"x": self.random.choice([*SIDES, 5000, 9001])}
        names, items = list(extents), prod(extents.values())
        left = f"a[{offset([*self.shuffled([*names[:-1], 'k']), 'x'])}]"
        return Nest(
            extents,
            self.reduction(names, left, self.pick("b[k]", "b[k]", "b[u32(b[k]) % K]")),
            (items * steps, steps, items),
            steps,
        )

    def rows(self) -> Nest:
        steps = self.random.choice(STEPS)
        extents = self.sides("yx" if self.chance(0.2) else "x", steps)
        names, items = list(extents), prod(extents.values())
        length = self.pick("K", "K", "K", "std::min<I>(x, K)", "I(u32(x) * 2654435761U % (K + 1))")
        lines = [
            f"const I row = ({offset(names)}) * (K + 2), length = {length};",
            self.guard(names, "row"),
            "const S own = S(c[row]); S sum = 0, other = 1; u32 place = 0;",
        ]
        for _ in range(self.random.randint(1, 3)):
            head, step = self.head("length"), self.step("a[row + k]", self.pick("b[k]", "c[row + k]", "a[row + k + 1]"))
            lines.append(
                self.pick(
                    f"{head} {step}",
                    f"{head} {{ {step} out[row + k] = O(sum); }}",
                    f"{head} {{ out[row + k] = O(sum); {step} }}",
                    f"{head} {{ {step} if (sum > own) out[row + k] = O(sum); }}",
                    f"{head} out[row + k] = O(sum = sum / 2 + S(out[row + k]));",
                    f"{head} out[row + k + 1] = O(sum = sum / 4 + S(out[row + k]) / 2);",
                    f"{head} out[row + k] = O(S(a[row + k]) + own);",
                    "for (const auto each : a.subspan(row, length)) sum = sum / 2 + S(each);",
                    f"for (I turn = 0; turn < K % 3; ++turn) {head} {{ {step} out[row + k] = O(sum); }}",
                )
            )
        lines.append("out[row + K] = O(sum + other + S(place));")
        count = items * (steps + 2)
        return Nest(extents, lines, (count, steps, count), steps, a_may_be_out=True, shift=self.random.randint(0, 1))

    def sparse(self) -> Nest:
        """Rows whose ends come from `b`. Mostly each starts where the one before ends."""
        steps = self.random.choice(STEPS)
        extents = self.sides("yx", steps) if self.chance(0.2) else {"x": self.random.choice([*SIDES, 1500])}
        names, items = list(extents), prod(extents.values())
        left, right = "a[k]", self.pick("b[u32(a[k]) % (K + 1)]", "c[k]", "b[k - first]", "own", "c[k + 1]")
        head = self.pick(*["for (I k = first; k < last; ++k)"] * 4, "for (I k = first; k < last; k += 2)")
        if self.chance(0.25):
            head, left, right = "for (I k = 0; k < last - first; ++k)", "a[first + k]", "c[first + k]"
        end = self.pick(*["start(row + 1)"] * 5, "std::min<I>(start(row + 1), first + 5)")
        step = self.step(left, right)
        lines = [
            "const auto start = [&](I each) { return I(each * K + u32(b[each]) % (K + 1)); };",
            f"const I row = {offset(names)}, first = start(row), last = {end};",
            self.guard(names, "row") if self.chance(0.5) else "",
            "const S own = S(b[row]); S sum = 0, other = 1; u32 place = 0;",
            f"{head} {step}",
            f"{head} sum += S({left}) * other;" if self.chance(0.2) else "",
            "out[row] = O(sum + other + S(place));",
        ]
        count = (items + 1) * (steps + 1) + 1
        return Nest(extents, lines, (count, items + 2 * steps + 2, count), steps, may_overlap=False)

    def structs(self) -> Nest:
        extents = self.sides("yx", 64) if self.chance(0.2) else {"x": self.random.choice([300, 1024, 1700, 3001])}
        names, items = list(extents), prod(extents.values())
        own = offset(names)
        widths = [self.random.choice([3, 4, 5, 6, 7, 8, 12, 19, 33, 64]) for _ in range(2)]

        def member(array: str) -> str:
            width = widths[array == "out"]
            return f"{array}[std::size_t({own}) * {width} + {self.random.randrange(width)}]"

        lines = [self.pick("", "", "if (x + 40 > X) return;", "if (x % 7 == 3) return;", f"if (b[{own}] > 70) return;")]
        for _ in range(self.random.randint(2, max(widths[1] // 2, 4))):
            terms = " + ".join(f"S({member(self.pick('a', 'a', 'out'))}) / 2" for _ in range(self.random.randint(1, 3)))
            test = self.pick("", "", "", f"if ({member('a')} > 30) ", f"if (b[{own}] > 30) ")
            lines.append(f"{test}{member('out')} = O({terms});")
        return Nest(extents, lines, (items * widths[0], items, items * widths[1]))

    def permutation(self) -> Nest:
        extents = self.sides("zyx" if self.chance(0.4) else "yx")
        names, items = list(extents), prod(extents.values())
        own = offset(self.shuffled(names))

        def element(array: str) -> str:
            place = offset(self.shuffled(names))
            return f"S({array}[{self.pick(place, place, f'{items - 1} - ({place})', f'std::max<I>({place}, 9) - 9')}])"

        left, right = element("a"), element("b")
        update = self.pick(
            f"out[{own}] = O({left});",
            f"out[{own}] = O({left} + {right} + S(c[{own}]));",
            f"if ({left} > 20) out[{own}] += O({right});",
            f"out[{own}] = O({left}); out[{own}] += O(S(c[{own}]) + {right});",
            f"S sum = {left}; for (I k = 0; k < K; ++k) sum = sum / 2 + {right}; out[{own}] = O(sum);",
        )
        return Nest(extents, [self.guard(names, own), update], (items, items, items), self.random.randint(0, 3))

    def filter(self, names: list[str]) -> str:
        """Of radius K, over the last two dimensions or the one before the last."""
        radius = self.pick("int(K)", "int(K)", "int(K) / 2")
        loops = f"S sum = 0; for (int dy = -({radius}); dy <= {radius}; ++dy) "
        loops += self.pick(*[f"for (int dx = -({radius}); dx <= {radius}; ++dx) "] * 2, "if (const int dx = 0; true) ")
        row, column = "int(y) + dy", "int(x) + dx"
        if self.chance(0.5):
            loops += f"if ({row} >= 0 && {row} < int(Y) && {column} >= 0 && {column} < int(X)) "
        else:
            row, column = f"wrapped({row}, Y)", f"wrapped({column}, X)"
        place = f"(({'z * Y + ' if 'z' in names else ''}({row})) * X + ({column}))"
        return f"{loops}sum = sum / 2 + S(a[{place}]) * S(dy + 9);"

    def stencil(self) -> Nest:
        extents = self.sides("zyx" if self.chance(0.5) else "yx", 27)
        names, items = list(extents), prod(extents.values())
        own = offset(names)

        def near(distance: str) -> str:
            text = "0"
            for name in names:
                shift = self.pick(distance, f"-({distance})", "0")
                text = f"({text}) * {name.upper()} + wrapped(int({name}) + {shift}, {name.upper()})"
            return f"S(a[{text}])"

        is_filter = self.chance(0.4)
        wrap = self.pick(*(WRAPS[1::2] if is_filter else WRAPS))  # those that take any distance
        lines = [f"const auto wrapped = [](int p, int n) {{ {wrap} return p; }};", self.guard(names, own)]
        if is_filter:
            lines.append(self.filter(names))
        elif self.chance(0.4):
            lines.append(f"S sum = 0; for (int k = 0; k < int(K); ++k) sum = sum / 2 + {near('k % 3 - 1')};")
        else:
            lines.append(f"const S sum = {' + '.join(near('1') for _ in range(self.random.randint(2, 7)))};")
        return Nest(extents, [*lines, f"out[{own}] = O(sum);"], (items, 0, items), self.random.randint(0, 5))

    def window(self) -> Nest:
        """Filters along the rows, whose length is known only to the launch."""
        steps = self.random.choice([*STEPS, 2, 3, 300, 530])
        extents = self.sides("yx", steps) if self.chance(0.4) else {"x": self.random.choice([5, 449, 1920, 2000, 2700])}
        names, items = list(extents), prod(extents.values())
        row = "y * (X + K) + " if "y" in names else ""
        ahead = self.pick("int(x) + int(k) - int(K / 2)", "int(x) - int(k)", "int(x + k) - 3")
        inside = f"{ahead} >= 0 && {ahead} < int(X)"
        place = self.pick(
            *["x + k"] * 3,
            *["x + K - k"] * 2,
            "K + X - 1 - x - k",
            "x + k / 2",
            f"std::clamp({ahead}, 0, int(X) - 1)",
            "(x + k) % X",
            "u8(x + k) % X",
            "(u8(x) + k) % X",
        )
        weight = self.pick("b[k]", "b[k]", "b[K - 1 - k]", "b[0]", f"a[{row}x + k + 1]", f"a[{row}x]")
        lines = self.reduction(names, f"a[{row}{place}]", weight)
        if self.chance(0.6):
            low, high = "std::max(int(x) - r, 0)", "std::min(int(x) + r, int(X) - 1)"
            clipped = self.pick(
                f"for (int j = {low}; j <= {high}; ++j)",
                f"for (int j = {low}; j < std::min(int(x) + r + 1, int(X)); j += {self.pick('1', '2')})",
                f"for (int j = {high}; j >= {low}; --j)",
                "for (int j = int(x) - r; j <= int(x) + r; ++j) if (j >= 0 && j < int(X))",
                "for (int j = int(x) + r; j > int(x) - r; --j) if (u32(j) < u32(X))",
            )
            loop = self.pick(
                f"{self.head()} if ({inside}) {self.step(f'a[{row}({ahead})]', weight)}",
                f"{self.head()} if (k <= x) {self.step(f'a[{row}x - k]', weight)}",
                f"{self.head()} if ({self.border_test()}) {self.step(f'a[{row}x + k]', weight)}",
                f"if (K > 0) {clipped} {{ const int k = j - int(x) + r; {self.step(f'a[{row}j]', weight)} }}",
            )
            lines = [
                self.guard(names, offset(names)),
                f"const S own = S(c[{offset(names)}]); S sum = 0, other = 1; u32 place = 0;",
                f"const int r = (int(K) - 1) / 2; {loop}",
                f"out[{offset(names)}] = O(sum + other + S(place));",
            ]
        return Nest(extents, lines, (items // extents["x"] * (extents["x"] + steps), steps, items), steps)

    def border_test(self) -> str:
        """Of a number that moves with both the item and the step, and may wrap on the way."""
        number = self.pick("u32(x) + u32(k)", "u32(x) - 2 * u32(k)", "u32(k) - u32(x)", "3 * u32(x) - u32(k)")
        number = f"({number} + {self.pick('0u', '0u', '0x7fffff00u', '0xffffff00u')})"
        number = self.pick(number, f"int{number}")
        bound = f"decltype({number} + 0)({self.pick('X / 2', 'X', 'K', '200')} + 1)"
        return self.pick(
            f"{number} {self.pick('<', '>=', '==', '!=')} {bound}",
            f"{number} / {bound} % 2 == 0",
            f"{number} % {bound} < 100",
            f"{self.pick('std::min', 'std::max')}({number}, {bound}) % 3 != 0",
        )

    def sweeps(self) -> Nest:
        """Several loops over a row, whose iterations mostly keep apart."""
        steps = self.random.choice(STEPS[:8])
        extents = self.sides("yx", steps)
        lines = ["const I row = y * (X + 2) + 1;", self.pick("", "", "if (y % 5 == 1) return;", "if (y < 2) return;")]
        spans = ["0; x < X; ++x"] * 6 + ["1; x < X; ++x", "0; x < X; x += 2", "X; x-- > 0;", "y + 1; x < X; ++x"]
        spans += ["0; x < std::min<I>(y + 1, X); ++x", "0; x < std::min<I>(K, X); ++x"]
        usual = self.pick(*spans)

        def near() -> str:
            return f"S(out[{self.pick(*['row + x'] * 9, 'row + x - 1', 'row + x + 1', 'row + K % X', 'row - 1')}])"

        for _ in range(self.random.randint(1, 3)):
            head = f"for (I x = {self.pick(usual, usual, usual, *spans[-7:]) if self.chance(0.5) else usual})"
            lines.append(
                self.pick(
                    f"{head} out[row + x] = O(S(a[row + x]) + S(x));",
                    f"{head} out[row + x] = O({near()} / 2 + S(c[row + x]));",
                    f"{head} if (a[row + x] > 30) out[row + x] = O({near()} + 1);",
                    f"{self.head()} {head} out[row + x] = O({near()} / 2 + S(b[k * X + x]) * S(a[row]));",
                    f"{head} out[row + x * (K % 2)] = O(a[row + x]);",
                    "for (O& each : out.subspan(row, X)) each = O(S(each) / 2 + S(y));",
                    f"out[{self.pick('row - 1', 'row + X', 'row + X', 'row')}] = O(a[row]);",
                )
            )
        count = extents["y"] * (extents["x"] + 2) + 1
        counts = (count, extents["x"] * steps, count)
        return Nest(extents, lines, counts, steps, a_may_be_out=True, shift=self.random.randint(0, 1), own_loops=1)

    def with_loops(self, nest: Nest) -> tuple[list[str], list[str]]:
        """The indices of the range, and the body with a loop for each other one."""
        names = list(nest.extents)
        if nest.own_loops or len(names) == 1 or self.chance(0.7):
            return names[: len(names) - nest.own_loops], nest.body
        names = self.shuffled(names) if self.chance(0.2) else names
        kept = self.random.randint(1, len(names) - 1)
        heads = [f"for (I {name} = 0; {name} < {name.upper()}; ++{name})" for name in names[kept:]]
        return names[:kept], [*heads, "[&] {", *nest.body, "}();"]

    def launch(self, names: list[str]) -> tuple[str, str, str]:
        """The range, the body's parameters, and its first line."""
        form = self.pick("plain", "plain", "plain", "shuffled", "flat", "padded")
        if form == "flat" and len(names) > 1:
            line, rest = "", "I(i)"
            for name in reversed(names[1:]):
                line += f"const I {name} = {rest} % {name.upper()}; "
                rest += f" / {name.upper()}"
            count = " * ".join(name.upper() for name in names) + self.pick("", " * 9 / 10")
            return count, f"{self.pick('I', 'I', 'int', 'std::size_t')} i", f"{line}const I {names[0]} = {rest};"
        names = self.shuffled(names) if form == "shuffled" else names
        extents = ", ".join(name.upper() + (" + 9" if form == "padded" else "") for name in names)
        outside = " || ".join(f"{name} >= {name.upper()}" for name in names)
        line = f"if ({outside}) return;" if form == "padded" else ""
        return f"lm::range{{{extents}}}", ", ".join(f"I {name}" for name in names), line

    def program(self, seed: int) -> str:
        kinds = [self.product, self.product, self.rows, self.rows, self.permutation, self.columns, self.stencil]
        kinds += [self.stencil, self.sparse, self.structs, self.sweeps, self.sweeps, self.window, self.window]
        nest = self.random.choice(kinds)()
        indices, body = self.with_loops(nest)
        shape, parameters, head = self.launch(indices)
        overlaps = ["none"] * 4 + ["c_is_out"] * nest.may_overlap
        overlaps += ["a_is_out"] * (nest.a_may_be_out and self.a == self.out)
        sizes = {name.upper(): size for name, size in nest.extents.items()} | {"K": nest.steps}
        constants = [
            f"constexpr I {name} = {size};" if self.chance(0.15) else f"const I {name} = hidden({size});"
            for name, size in sizes.items()
        ]
        lines = [
            f"using I = {self.pick('int', 'int', 'int', 'unsigned', 'i64', 'std::size_t')};",
            f"using S = {self.sum}; using O = {self.out};",
            f"void run(const lm::queue& queue, std::span<const {self.a}> a, std::span<const {self.b}> b,",
            "std::span<const O> c, std::span<O> out) {",
            *constants,
            f"lm::parallel_for(queue, {shape}, [=]({parameters}) {{",
            head,
            *body,
            "}); }",
            f"TEST(random, seed_{seed}) {{ expect_same_nest(run, {{{', '.join(map(str, nest.counts))}}},",
            f"Overlap::{self.pick(*overlaps)}, {nest.shift}, {seed}); }}",
        ]
        return "\n".join(filter(None, lines))
