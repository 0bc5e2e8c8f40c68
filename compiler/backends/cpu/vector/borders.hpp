// The places where an item tests its index against a bound: in a comparison, a clamp, a division, or where a number
// would wrap.
#pragma once

#include "backends/cpu/vector/counted_loops.hpp"
#include "backends/cpu/vector/divergence.hpp"

namespace lambent::compiler::cpu {

// An instruction with one operand that moves along the row, and one that stays or keeps its distance; or an extension.
struct Border {
  bool is_remainder() const;
  bool is_equality() const;
  bool is_signed() const;

  llvm::Instruction* instruction;
  llvm::Value* moving;
  llvm::Value* bound;
  std::int64_t stride;  // of `moving`
  bool bound_moves = false;
  // In a filter, `moving` also grows at each step of a loop.
  const CountedLoop* loop = nullptr;
  std::int64_t per_step = 0;
};

// With more than these, a 32-bit number could wrap all the way round in a loop.
inline constexpr std::int64_t max_border_steps = 1 << 20, max_border_growth = 1 << 10;

struct Borders {
  llvm::SmallVector<Border> all;
  // Those that items leave at different steps, but not where they are clear of the borders.
  llvm::SmallVector<const CountedLoop*> even_loops;
};

// Whether it is worth knowing the item's counted loops.
bool may_have_borders_in_loops(const Divergence& item);

// Each is found on the assumption that the vector is clear of those before it.
Borders find_borders(const Divergence& item, llvm::ArrayRef<CountedLoop> loops);

}  // namespace lambent::compiler::cpu
