// Questions about the bytes of a captured type: which members lie where, and how far an index may reach.
#pragma once

#include "ir/capture_tree.hpp"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/DataLayout.h>

namespace lambent::compiler {

// The size of an address, and of each part of a container.
inline constexpr std::int64_t word = 8;

// The bytes [begin, end).
struct Span {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  bool empty() const { return end <= begin; }
  std::int64_t size() const { return end - begin; }
  bool overlaps(Span other) const { return begin < other.end && other.begin < end; }
  bool contains(Span other) const { return begin <= other.begin && other.end <= end; }
  Span hull(Span other) const {
    return empty() ? other : other.empty() ? *this : Span{std::min(begin, other.begin), std::max(end, other.end)};
  }
  auto operator<=>(const Span&) const = default;
};

// Sorted, with those that touch joined.
std::vector<Span> merged(std::vector<Span> spans);

// An object or one of its members.
struct Part {
  ShapeId shape = 0;
  std::int64_t offset = 0;
  std::string path;   // as the user would write it: `grid.cells`
  ShapeId named = 0;  // the type of `path`, which for a library's private member is the library's type
};

class Layout {
 public:
  explicit Layout(CaptureTree tree);

  const CaptureTree& tree() const { return tree_; }
  const Shape& operator[](ShapeId id) const { return tree_[id]; }
  Span span_of(const Part& part) const { return {part.offset, part.offset + tree_[part.shape].size}; }

  ShapeId untyped_pointer() const { return untyped_pointer_; }
  // A shape for a global that the front end did not describe. Its pointers are all raw.
  ShapeId describe(llvm::Type* type, const llvm::DataLayout& data_layout);

  // Whether there is a reference or a container in it. These are `slots`: a kernel sees other addresses in them than
  // the host does.
  bool has_slots(ShapeId shape) const;
  // Whether there is a slot or a raw pointer in it.
  bool has_addresses(ShapeId shape) const;

  // For an array with raw pointers: whether they are too many to be parameters.
  bool is_too_long_to_list(ShapeId array) const;
  // With `addresses`, one element stands for all in a long array that has only raw pointers.
  enum class Leaves { all, addresses };
  // Visits, in order, the parts of `whole` that are neither records nor arrays and that overlap `span`.
  void for_each_leaf(const Part& whole, Span span, Leaves which, llvm::function_ref<void(const Part&)> visit) const;

  // The smallest part of `whole` that contains `span`.
  Part part_around(const Part& whole, Span span) const;

  // The outermost array that has the byte at `offset`.
  std::optional<Part> array_around(ShapeId whole, std::int64_t offset) const;

  // The bytes that a pointer at `offset` can reach in steps of `stride`. One array's end is the next member's start,
  // so unless it is known to go forward, it may belong to either.
  Span reach(ShapeId whole, std::int64_t offset, std::int64_t stride, bool is_forward) const;

 private:
  Part member_of(const Part& record, const Member& member) const;
  Part element_of(const Part& array, std::int64_t index) const;
  bool holds(ShapeId shape, bool raw_pointers_count) const;
  // From `whole` inwards.
  std::vector<Part> parts_around(const Part& whole, Span span) const;

  CaptureTree tree_;
  ShapeId untyped_pointer_;
  mutable std::map<std::pair<ShapeId, bool>, bool> holds_;
};

}  // namespace lambent::compiler
