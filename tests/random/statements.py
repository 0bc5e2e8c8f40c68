"""Random statements for a kernel's body. Items write their own elements and update shared ones, so no order shows."""

from dataclasses import replace
from random import Random

from expressions import ARRAY_LENGTH, INTEGERS, PLANES, REALS, Expressions, Scope
from updates import SHARED_ARRAYS

MAX_DEPTH = 3


class Statements(Expressions):
    def __init__(self, random: Random, in_groups: bool) -> None:
        super().__init__(random)
        self.in_groups = in_groups
        self.budget = random.choice([4, 8, 14, 22])
        self.names = 0
        layouts = ["{k} * n + i", f"{PLANES} * i + {{k}}", "{k} * n + n - 1 - i"]
        self.layout = {name: self.pick(*layouts) for name in ("out_words", "out_bytes", "out_longs", "out_records")}
        self.spellings = {array.name: random.choice(array.kinds) for array in SHARED_ARRAYS}

    def name(self, letter: str) -> str:
        self.names += 1
        return f"{letter}{self.names}"

    def own(self, scope: Scope, array: str) -> str:
        plane = self.pick(*map(str, range(PLANES)), f"int({self.common(scope)} % {PLANES})")
        return f"{array}[{self.layout[array].format(k=plane)}]"

    def body(self) -> list[str]:
        lines: list[str] = []
        scope = self.declare_number(Scope(common=("group",) if self.in_groups else ()), lines)
        for _ in range(self.small(3) - 1):
            scope = self.declare(scope, lines)
        while self.budget > 0:
            scope = self.statement(scope, lines)
        return lines + self.conclude(scope, Scope())

    def conclude(self, scope: Scope, outer: Scope) -> list[str]:
        """Makes the variables that end here count."""
        values = [name for name, _ in scope.variables[len(outer.variables) :]]
        values += [self.element(scope, name) for name, _ in scope.arrays[len(outer.arrays) :]]
        if not values:
            return []
        return [f"{self.own(scope, 'out_longs')} += " + " + 3 * ".join(f"u64(i64({value}))" for value in values) + ";"]

    def block(self, outer: Scope) -> str:
        scope = outer
        lines: list[str] = []
        for _ in range(self.small(3)):
            scope = self.statement(scope, lines)
        return "{\n" + "\n".join(lines + self.conclude(scope, outer)) + "\n}"

    def declare(self, scope: Scope, lines: list[str]) -> Scope:
        makers = [self.declare_number] * 4 + [self.declare_array] * 2 + [self.declare_record, self.declare_pointer]
        return self.random.choice(makers)(scope, lines)

    def declare_array(self, scope: Scope, lines: list[str]) -> Scope:
        name, kind = self.name("a"), self.pick(*INTEGERS)
        lines.append(f"{kind} {name}[{ARRAY_LENGTH}] = {{{self.pick('', '1, 2, 3', self.value(scope, kind))}}};")
        return replace(scope, arrays=(*scope.arrays, (name, kind)))

    def declare_record(self, scope: Scope, lines: list[str]) -> Scope:
        name = self.name("r")
        lines.append(f"Record {name} = {self.record(scope)};")
        members = ((f"{name}.key", "i32"), (f"{name}.flag", "u8"), (f"{name}.pair[{self.pick('1', 'i % 2')}]", "i16"))
        return replace(scope, variables=scope.variables + members, records=(*scope.records, name))

    def declare_pointer(self, scope: Scope, lines: list[str]) -> Scope:
        """One that may point into private, global or local memory. Every other one comes from a table."""
        name, kind = self.name("t"), self.pick("u32", "u32", "u8", "u64")
        places = [self.own(scope, {"u32": "out_words", "u8": "out_bytes", "u64": "out_longs"}[kind]), f"{name}_home"]
        places += [each for each, its_kind in scope.variables if its_kind == kind]
        places += [self.element(scope, each) for each, its_kind in scope.arrays if its_kind == kind]
        places += ["shared[lane]"] * 2 if self.in_groups and kind == "u32" else []
        lines.append(f"{kind} {name}_home = {self.leaf(scope, kind)};")
        condition, one, other = self.condition(scope), self.pick(*places), self.pick(*places)
        if int(name[1:]) % 2 == 0:
            lines.append(f"{kind}* {name} = {condition} ? &{one} : &{other};")
        else:
            lines.append(f"{kind}* {name}_table[] = {{&{other}, &{one}}};")
            lines.append(f"{kind}* {name} = {name}_table[bool({condition})];")
        if self.small(3) == 1:
            k, rounds = self.name("k"), self.leaf(scope, "u32")
            lines.append(
                f"for (u32 {k} = {rounds} % 3; {k} > 0; --{k}) {{ ++*{name}; {name} = &{self.pick(*places)}; }}"
            )
        return replace(scope, variables=(*scope.variables, (f"(*{name})", kind)))

    def record(self, scope: Scope) -> str:
        one = self.pick(f"records[{self.index(scope)}]", *scope.records)
        other = self.pick(self.own(scope, "out_records"), *scope.records)
        return self.pick(
            one,
            f"({self.condition(scope)} ? {one} : {other})",
            f"blended({one}, {other})",
            f"Record{{{self.value(scope, 'i32')}, u8(i), 2, {{{self.value(scope, 'i16')}, 1}}}}",
        )

    def declare_number(self, scope: Scope, lines: list[str]) -> Scope:
        name, kind = self.name("v"), self.pick(*INTEGERS, *REALS)
        start = self.value(scope, kind)
        if kind in INTEGERS:
            start = self.pick(start, start, f"{kind}({self.common(scope)})", f"{kind}(i)")
        lines.append(f"{kind} {name} = {start};")
        return replace(scope, variables=(*scope.variables, (name, kind)))

    def statement(self, scope: Scope, lines: list[str]) -> Scope:
        self.budget -= 1
        if self.random.random() < 0.15:
            return self.declare(scope, lines)
        makers = [self.assign] * 3 + [self.store, self.store, self.leave]
        if scope.depth < MAX_DEPTH and self.budget > 0:
            makers += [self.branch, self.branch, self.loop, self.loop, self.loop, self.switch, self.helper]
        if not self.in_groups:
            makers += [self.update] * 2
        if self.in_groups and scope.whole_group:
            makers += [self.exchange] * 4
        lines.append(self.random.choice(makers)(scope))
        return scope

    def assign(self, scope: Scope) -> str:
        if scope.arrays and (not scope.variables or self.random.random() < 0.35):
            name, kind = self.random.choice(scope.arrays)
            other = self.random.choice([each for each, its_kind in scope.arrays if its_kind == kind])
            plain = f"{self.element(scope, name)} = {self.value(scope, kind)};"
            return self.pick(
                plain,
                plain,
                f"({self.condition(scope)} ? {name} : {other})[{self.small(7)}] = {self.value(scope, kind)};",
                f"for ({kind}& each : {name}) each = {kind}(u64(each) + {self.leaf(scope, 'u64')});",
            )
        name, kind = self.random.choice(scope.variables)
        step = f"{kind}(u64({name}) + {self.common(scope)})" if kind in INTEGERS else f"bounded({name} + 1)"
        return f"{name} = {self.pick(step, self.value(scope, kind), self.value(scope, kind))};"

    def store(self, scope: Scope) -> str:
        record, word = self.own(scope, "out_records"), self.value(scope, "u32")
        bin_number = self.pick("0", "1", f"{self.leaf(scope, 'u32')} % 4")
        return self.pick(
            f"{self.own(scope, 'out_words')} {self.pick('=', '+=', '^=')} {word};",
            f"{self.own(scope, 'out_words')} = {word};",
            f"{self.own(scope, 'out_bytes')} = {self.value(scope, 'u8')};",
            f"{record}.weight = {self.value(scope, 'float')};",
            f"{record} = {self.record(scope)};",
            f"{self.pick(record, *scope.records)} = {self.record(scope)};",
            f"lm::atomic_ref<u32>(counters[{bin_number}]) += {word};",
            f"lm::atomic_ref<u32>(counters[4 + {bin_number}]).fetch_max({word});",
        )

    def update(self, scope: Scope) -> str:
        array, at, operand = self.random.choice(SHARED_ARRAYS), self.name("at"), self.name("term")
        scattered = f"{self.leaf(scope, 'u32')} % {self.pick('3', 'n', f'({PLANES} * n)')}"
        index = self.pick("0", "1", "n - 1", "i", "i + 1", "i / 2", "i % 3", "2 * i", scattered, scattered)
        value = self.value(scope, "i16" if array.operand == "double" else array.operand)
        spelling = self.pick(*self.spellings[array.name]).format(f"{array.name}[{at}]", operand)
        return f"{{ const i64 {at} = {index}; const {array.operand} {operand} = {value}; {spelling}; }}"

    def leave(self, scope: Scope) -> str:
        # A loop around a barrier is left by the whole group, or not at all.
        ways = (["break", "continue"] * 2 if scope.in_loop else []) + [f"goto {label}" for label in scope.labels]
        if scope.in_helper or not self.in_groups:
            ways.append("return")
        if not ways:
            return f"if ({self.common_condition(scope)}) return;" if scope.whole_group else self.store(scope)
        return f"if ({self.condition(scope)}) {{ {self.pick('', self.assign(scope))} {self.pick(*ways)}; }}"

    def branch(self, scope: Scope) -> str:
        is_common = self.random.random() < 0.35
        condition = self.common_condition(scope) if is_common else self.condition(scope)
        inner = scope.inner(whole_group=scope.whole_group and is_common)
        return f"if ({condition}) {self.block(inner)}" + (f" else {self.block(inner)}" if self.small(2) == 1 else "")

    def switch(self, scope: Scope) -> str:
        inner = scope.inner(whole_group=False)
        cases = "".join(
            f"case {k}: {self.block(inner)} {self.pick('break;', 'break;', '')}\n" for k in range(self.small(3))
        )
        choice = self.pick(self.common(scope), self.value(scope, "u32"))
        return f"switch ({choice} % 4) {{\n{cases}default: {self.assign(scope)}\n}}"

    def helper(self, scope: Scope) -> str:
        return f"[&] {self.block(scope.inner(labels=(), in_loop=False, in_helper=True, whole_group=False))}();"

    def loop(self, scope: Scope) -> str:
        if self.small(6) == 1:
            label = self.name("out")
            return f"{{ {self.loop(replace(scope, labels=(*scope.labels, label), whole_group=False))} {label}:; }}"
        k, chance = self.name("k"), self.random.random()
        if chance < 0.5:
            keeps_group = self.in_groups and scope.whole_group and self.small(3) > 1
            inner = scope.inner(common=(*scope.common, k), in_loop=not keeps_group, whole_group=keeps_group)
            return f"for (int {k} = 0; {k} < int({self.common(scope)} % 5); ++{k}) {self.block(inner)}"
        inner = scope.inner(counters=(*scope.counters, k), in_loop=True, whole_group=False)
        if chance < 0.65:
            kind = self.pick("int", "u32", "i64")
            return f"for ({kind} {k} = i; {k} < {kind}(2 * n); {k} += n / 2 + 1) {{ {self.own(scope, 'out_words')} += words[{k}]; {self.block(inner)} }}"
        if chance < 0.8:
            return f"{{ int {k} = 0; do {self.block(inner)} while (++{k} < 4 && {self.condition(inner)}); }}"
        return f"for (int {k} = int({self.value(scope, 'u32', 1)} % 6); {k} > 0; --{k}) {self.block(inner)}"

    def exchange(self, scope: Scope) -> str:
        word = self.value(scope, "u32")
        source = self.pick(
            f"(lane + {self.small()}) % lanes", "lanes - 1 - lane", "0", f"{self.leaf(scope, 'u32')} % lanes"
        )
        got = self.pick(
            f"shared[lane] = {word}; it.barrier(); u32 got = shared[{source}]; it.barrier();",
            f"shared[lane] = {word}; it.barrier(); u32 got = shared[{source}]; it.barrier();",
            # The operands may read `shared` through a pointer, which would race with the other items' additions.
            f"u32 to = {source}, share = {word}; shared[lane] = 0; it.barrier();"
            " lm::atomic_ref<u32>(shared[to]) += share; it.barrier(); u32 got = shared[lane / 2]; it.barrier();",
            f"u32 got = it.{self.pick('reduce', 'inclusive_scan')}({word}, std::plus<>{{}});",
            f"u32 got = it.broadcast({word}, int({self.common(scope)} % lanes));",
        )
        integers = [(name, kind) for name, kind in scope.variables if kind in INTEGERS]
        name, kind = self.random.choice(integers or [(self.own(scope, "out_words"), "u32")])
        return f"{{ {got} {name} = {kind}({self.pick('got', f'u64({name}) + got')}); }}"
