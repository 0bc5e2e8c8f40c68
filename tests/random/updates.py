"""The spellings of updates to places that items share. Each array gets one kind in a kernel."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SharedArray:
    name: str
    operand: str  # sums of doubles take small integers, which add exactly in any order
    kinds: tuple[tuple[str, ...], ...]  # in each spelling, {0} is the place and {1} the operand


ADD = ("{0} += {1}", "{0} -= {1}", "{0} = {0} + {1}", "{0} = {1} + {0}", "++{0}", "{0}--", "{0} += {1}, {0} += 3")
MULTIPLY = ("{0} *= {1} | 1", "{0} = ({1} | 1) * {0}")
BITS = tuple((f"{{0}} {sign}= {{1}}", f"{{0}} = {{1}} {sign} {{0}}") for sign in "&|^")
EXTREMES = tuple(
    (
        f"{{0}} = std::{name}({{0}}, {{1}})",
        f"{{0}} = std::{name}({{1}}, {{0}})",
        f"if ({{1}} {sign} {{0}}) {{0}} = {{1}}",
        f"if (!({{0}} {sign}= {{1}})) {{0}} = {{1}}",
        f"{{0}} = {{0}} {sign} {{1}} ? {{0}} : {{1}}",
    )
    for name, sign in (("min", "<"), ("max", ">"))
)

SHARED_ARRAYS = (
    SharedArray("tallies", "u64", (ADD, ADD, ADD, MULTIPLY, *BITS, *EXTREMES)),
    SharedArray("marks", "u8", (ADD, MULTIPLY, *BITS, *EXTREMES)),
    SharedArray("peaks", "i32", (*EXTREMES, *BITS)),
    SharedArray("sums", "double", (ADD, ADD, *EXTREMES)),
)
