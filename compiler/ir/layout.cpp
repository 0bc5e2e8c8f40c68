#include "ir/layout.hpp"

#include <llvm/IR/DerivedTypes.h>

namespace lambent::compiler {

using namespace llvm;
using Kind = Shape::Kind;

std::vector<Span> merged(std::vector<Span> spans) {
  sort(spans);
  std::vector<Span> result;
  for (Span span : spans) {
    if (!result.empty() && span.begin <= result.back().end)
      result.back() = result.back().hull(span);
    else if (!span.empty())
      result.push_back(span);
  }
  return result;
}

Layout::Layout(CaptureTree tree) : tree_(std::move(tree)), untyped_pointer_(ShapeId(tree_.shapes.size())) {
  Shape& pointer = tree_.shapes.emplace_back();
  pointer.kind = Kind::pointer;
  pointer.size = pointer.alignment = word;
  pointer.target = untyped_pointer_ + 1;
  tree_.shapes.push_back(untyped_bytes());
}

ShapeId Layout::describe(Type* type, const DataLayout& data_layout) {
  if (type->isPointerTy()) return untyped_pointer_;
  Shape shape;
  if (type->isFloatTy() || type->isDoubleTy()) shape.kind = Kind::floating;
  if (type->isIntegerTy() && type->getIntegerBitWidth() <= 64) shape.kind = Kind::integer;
  if (type->isSized()) {
    shape.size = std::int64_t(data_layout.getTypeAllocSize(type));
    shape.alignment = std::int64_t(data_layout.getABITypeAlign(type).value());
  }
  // Of another file's vector, only the name and the size are left. One of bools, or with an allocator's data, is
  // larger.
  if (auto* record = dyn_cast<StructType>(type);
      record && record->hasName() && shape.size == 3 * word &&
      is_contained({"std::vector", "std::__1::vector"}, record->getName().split('.').second.split('.').first)) {
    shape.kind = Kind::container;
    shape.container = detail::array_kind::begin_end;
    shape.extent = word;
    shape.pointer_words = 0b111;
    shape.target = tree_[untyped_pointer_].target;
  } else if (record && record->isSized()) {
    shape.kind = Kind::record;
    for (auto [index, member] : enumerate(record->elements()))
      shape.members.push_back({"", std::int64_t(data_layout.getStructLayout(record)->getElementOffset(index)),
                               describe(member, data_layout)});
  } else if (type->isArrayTy()) {
    shape.kind = Kind::array;
    shape.target = describe(type->getArrayElementType(), data_layout);
  }
  tree_.shapes.push_back(std::move(shape));
  return ShapeId(tree_.shapes.size() - 1);
}

bool Layout::holds(ShapeId id, bool raw_pointers_count) const {
  const Shape& shape = tree_[id];
  if (shape.kind == Kind::reference || shape.kind == Kind::container || shape.kind == Kind::local) return true;
  if (shape.kind == Kind::pointer || shape.kind == Kind::mixed) return raw_pointers_count;
  if (shape.kind == Kind::array) return holds(shape.target, raw_pointers_count);
  if (auto known = holds_.find({id, raw_pointers_count}); known != holds_.end()) return known->second;
  return holds_[{id, raw_pointers_count}] =
             any_of(shape.members, [&](const Member& member) { return holds(member.shape, raw_pointers_count); });
}

bool Layout::has_slots(ShapeId shape) const { return holds(shape, false); }
bool Layout::has_addresses(ShapeId shape) const { return holds(shape, true); }

bool Layout::is_too_long_to_list(ShapeId array) const {
  constexpr std::int64_t most_elements = 32;
  std::int64_t elements = 1;
  for (; tree_[array].kind == Kind::array; array = tree_[array].target)
    elements *= tree_[array].size / std::max<std::int64_t>(tree_[tree_[array].target].size, 1);
  return elements > most_elements;
}

Part Layout::member_of(const Part& record, const Member& member) const {
  if (member.name.empty()) return {member.shape, record.offset + member.offset, record.path, record.named};
  return {member.shape, record.offset + member.offset, record.path + (record.path.empty() ? "" : ".") + member.name,
          member.shape};
}

Part Layout::element_of(const Part& array, std::int64_t index) const {
  ShapeId element = tree_[array.shape].target;
  std::int64_t offset = array.offset + index * tree_[element].size;
  // An array inside a library's type, such as a generator's state, is not one that the user can index.
  const Shape& named = tree_[array.named];
  if (named.kind != Kind::array && !named.type.starts_with("std::array<"))
    return {element, offset, array.path, array.named};
  return {element, offset, array.path + "[" + std::to_string(index) + "]", element};
}

void Layout::for_each_leaf(const Part& whole, Span span, Leaves which, function_ref<void(const Part&)> visit) const {
  const Shape& shape = tree_[whole.shape];
  if (!span_of(whole).overlaps(span) || (which == Leaves::addresses && !has_addresses(whole.shape))) return;
  if (shape.kind == Kind::record) {
    for (const Member& member : shape.members)
      if (Span{member.offset, member.offset + tree_[member.shape].size}.overlaps(
              {span.begin - whole.offset, span.end - whole.offset}))
        for_each_leaf(member_of(whole, member), span, which, visit);
  } else if (shape.kind == Kind::array) {
    std::int64_t step = std::max<std::int64_t>(tree_[shape.target].size, 1);
    std::int64_t first = std::max<std::int64_t>(span.begin - whole.offset, 0) / step;
    std::int64_t last = (std::min(span.end - whole.offset, shape.size) - 1) / step;
    // Two, since the span may start in the middle of the first.
    if (which == Leaves::addresses && !has_slots(shape.target) && is_too_long_to_list(whole.shape))
      last = std::min(last, first + 1);
    for (std::int64_t index = first; index <= last; ++index)
      for_each_leaf(element_of(whole, index), span, which, visit);
  } else {
    visit(whole);
  }
}

std::vector<Part> Layout::parts_around(const Part& whole, Span span) const {
  std::vector<Part> parts;
  for (std::optional<Part> next = whole; next && span_of(*next).contains(span);) {
    const Part& part = parts.emplace_back(*std::exchange(next, std::nullopt));
    const Shape& shape = tree_[part.shape];
    if (shape.kind == Kind::array && tree_[shape.target].size > 0)
      next = element_of(part, (span.begin - part.offset) / tree_[shape.target].size);
    // From the last, as an empty base or a base's tail padding shares its bytes with a later member.
    for (const Member& member : reverse(shape.members))
      if (Part candidate = member_of(part, member); !next && span_of(candidate).contains(span)) next = candidate;
  }
  return parts;
}

Part Layout::part_around(const Part& whole, Span span) const {
  std::vector<Part> parts = parts_around(whole, span);
  return parts.empty() ? whole : parts.back();
}

std::optional<Part> Layout::array_around(ShapeId whole, std::int64_t offset) const {
  for (const Part& part : parts_around({whole, 0, "", whole}, {offset, offset + 1}))
    if (tree_[part.shape].kind == Kind::array) return part;
  return std::nullopt;
}

Span Layout::reach(ShapeId whole, std::int64_t offset, std::int64_t stride, bool is_forward) const {
  auto is_array = [&](const Part& part) { return tree_[part.shape].kind == Kind::array; };
  std::vector<Part> here = parts_around({whole, 0, "", whole}, {offset, offset + 1});
  Span result;
  if (std::optional<Part> array = array_around(whole, offset)) result = span_of(*array);
  bool is_in_array = !result.empty();

  if (!is_forward) {
    std::vector<Part> before = parts_around({whole, 0, "", whole}, {offset - 1, offset});
    bool fits = any_of(before, [&](const Part& part) {
      return is_array(part) && stride % std::max<std::int64_t>(tree_[tree_[part.shape].target].size, 1) == 0;
    });
    if (fits) result = result.hull(span_of(*find_if(before, is_array)));
  }
  // Bytes may be read from the start of any object to its end, and `(&v.x)[i]` is common though undefined.
  if (stride == 1)
    for (const Part& part : here)
      if (part.offset == offset) result = result.hull(span_of(part));
  bool steps_over_members = !is_in_array && !here.empty() && (stride == 1 || span_of(here.back()).size() == stride);
  return result.empty() || steps_over_members ? Span{0, tree_[whole].size} : result;
}

}  // namespace lambent::compiler
