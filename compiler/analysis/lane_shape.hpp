// How a value changes from one item to the next.
#pragma once

#include <llvm/IR/Instruction.h>

#include <cstdint>
#include <optional>

namespace lambent::compiler::lanes {

struct Shape {
  enum Kind {
    unknown,  // not yet analysed
    linear,   // in each active lane, it is a base plus `stride` times the lane's number, in the type's own arithmetic
    likely,   // the same for most vectors, like a clamped or wrapped index. An access checks that as it runs.
    varying,
  };

  static Shape uniform() { return {linear, 0}; }
  bool is_uniform() const { return *this == uniform(); }
  bool has_stride() const { return kind == linear || kind == likely; }
  bool operator==(const Shape&) const = default;

  Kind kind = unknown;
  std::int64_t stride = 0;  // of a pointer, in bytes
};

using ShapeOf = llvm::function_ref<Shape(const llvm::Value*)>;

// The stride of an instruction that is a linear function of operands with strides.
std::optional<std::int64_t> linear_stride(const llvm::Instruction& instruction, ShapeOf shape_of);

// For anything but a phi, whose operands all have known shapes.
Shape infer_shape(const llvm::Instruction& instruction, ShapeOf shape_of);

// Of a value that is one of the two. Unless `is_same_choice`, each lane chooses for itself.
Shape choose_between(Shape a, Shape b, bool is_same_choice);

// Whether the extension of a linear value is linear too: it is computed from the item's index without overflow.
bool extends_linearly(const llvm::Value& value, bool is_signed, ShapeOf shape_of);
bool is_signed_extension(const llvm::Instruction& extension);

}  // namespace lambent::compiler::lanes
