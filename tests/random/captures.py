"""The ways in which a kernel can reach its data. In each, the kernel sees the members of `Data` by their own names."""

from dataclasses import dataclass

INPUTS = ["words", "bytes", "longs", "reals", "records"]
OUTPUTS = ["out_words", "out_bytes", "out_longs", "out_records", "counters", "tallies", "marks", "peaks", "sums"]
VALUES = ["n", "p", "q"]
ARRAYS = INPUTS + OUTPUTS
ALL = ARRAYS + VALUES


def each(pattern: str, names: list[str]) -> str:
    return "".join(pattern.format(name) for name in names)


@dataclass(frozen=True)
class Form:
    capture: str = ""
    outside: str = ""  # at namespace scope
    before: str = ""
    inside: str = ""  # the kernel's first lines
    after: str = ""
    owner: str = ""  # "member" for a lambda in a member function, "functor" for a call operator

    @property
    def has_default(self) -> bool:
        return self.capture.startswith(("[&]", "[="))

    def program(self, shape: str, parameters: str, body: str) -> str:
        function = f"({parameters}) {{\n{self.inside}\n{body}\n}}"
        outside, launch = self.outside, f"lm::parallel_for(queue, {shape}, {self.capture}{function});"
        if self.owner == "member":
            outside = f"struct Owner : Data {{\nvoid run(const lm::queue& queue, Data& data) {{\n{launch}\n}}\n}};"
            launch = "Owner owner{data}; owner.run(queue, data); data = owner;"
        elif self.owner == "functor":
            outside = f"struct Owner : Data {{\nvoid operator(){function}\n}};"
            launch = f"Owner owner{{data}}; lm::parallel_for(queue, {shape}, owner); data = owner;"
        steps = ["const lm::local_array<u32> scratch(64);", self.before, launch, self.after]
        return f"{outside}\nvoid run(const lm::queue& queue, Data& data) {{\n" + "\n".join(steps) + "\n}"


COPIED_VALUES = each("const auto {0} = data.{0}; ", VALUES)
FORMS = [
    Form("[&]", before=each("auto& {0} = data.{0}; ", ALL)),
    Form("[&]", inside=each("auto& {0} = data.{0}; ", ALL)),
    Form("[=]", before=COPIED_VALUES + each("const std::span {0}(data.{0}); ", ARRAYS)),
    Form(
        "[=]",
        before=COPIED_VALUES + each("const lm::buffer {0}(data.{0}); ", ARRAYS),
        after=each("data.{0} = {0}.to_vector(); ", OUTPUTS),
    ),
    Form("[=" + each(", &{0}", OUTPUTS) + "]", before=each("auto& {0} = data.{0}; ", ALL)),
    Form("[=" + each(", {0}_ = std::ref(data.{0})", ALL) + "]", inside=each("auto& {0} = {0}_.get(); ", ALL)),
    Form(
        "[&]",
        before=COPIED_VALUES + each("std::vector {0}_(2, data.{0}); ", ARRAYS),
        inside=each("auto& {0} = {0}_[n % 2]; ", ARRAYS),
        after=each("data.{0} = {0}_[n % 2]; ", OUTPUTS),
    ),
    Form("[this]", owner="member"),
    Form(owner="functor"),
    Form(
        "[]",
        outside=each("decltype(Data::{0}) {0}; ", ALL),
        before=each("{0} = data.{0}; ", ALL),
        after=each("data.{0} = {0}; ", OUTPUTS),
    ),
]

# Each array is a copy against a guard page, so a bound that is too wide on that side is fatal.
FENCED = COPIED_VALUES + each("const Fenced {0}_(data.{0}, data.p); ", ARRAYS)
STRUCT = (
    "struct Fields {"
    + each("decltype(Data::{0})::value_type* {0}; ", ARRAYS)
    + each("decltype(Data::{0}) {0}; ", VALUES)
    + "};"
)
FIELDS = "Fields fields{" + each("{0}_.first, ", ARRAYS) + each("{0}, ", VALUES) + "}; "
POINTER_FORMS = [
    Form("[=]", before=FENCED + each("auto* const {0} = {0}_.first; ", ARRAYS)),
    Form("[&]", before=FENCED + each("auto* {0} = {0}_.first; ", ARRAYS)),
    Form(
        "[=]",
        before=FENCED + each("auto* const {0}_end = {0}_.first + planes * n; ", ARRAYS),
        inside=each("auto* {0} = {0}_end - planes * n; ", ARRAYS),
    ),
    Form(
        "[=]",
        outside=STRUCT,
        before=FENCED + FIELDS + "const Fields* all = &fields;",
        inside=each("const auto {0} = all->{0}; ", ALL),
    ),
    Form(
        "[=]",
        outside=STRUCT,
        before=FENCED + FIELDS + "void* all = &fields;",
        inside=each("const auto {0} = static_cast<Fields*>(all)->{0}; ", ALL),
    ),
    Form(
        "[=]",
        outside=STRUCT,
        before=FENCED
        + FIELDS
        + "std::vector<Fields> both(2); both[n % 2] = fields; const Fields* table = both.data();",
        inside=each("auto* {0} = table[n % 2].{0}; ", ARRAYS),
    ),
    Form("[=]", before=COPIED_VALUES + each("const auto {0} = data.{0}.begin(); ", ARRAYS)),
    Form(
        "[=]",
        before="auto all = std::make_shared<Data>(data);",
        inside=each("auto& {0} = all->{0}; ", ALL),
        after="data = *all;",
    ),
    Form(
        "[=]",
        before=COPIED_VALUES + each("const std::span {0}_(data.{0}); ", ARRAYS),
        inside=each("auto* {0} = {0}_.data(); ", ARRAYS),
    ),
]
