#pragma once

#include "backends/cpu/vector/vector_unit.hpp"
#include "ir/target.hpp"

#include <lambent/detail/descriptor.hpp>

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace lambent::compiler::cpu {

struct InstructionSet {
  llvm::StringLiteral name;
  llvm::StringLiteral processor;
  llvm::StringLiteral features;
  VectorUnit unit;
  // SSE2 has no masked access, no gather and no blend, so it is left to LLVM's loop vectoriser. NEON lacks the first
  // two as well, but has the blends and the fused multiply-add that divergent loops and the vector maths need.
  bool runs_masked_code;
};

// In the order of cpu_isa.
inline llvm::ArrayRef<InstructionSet> instruction_sets_of(const llvm::Module& module) {
  static constexpr InstructionSet x86[detail::isa_count] = {
      {"baseline", "x86-64", "", {128, 16, false}, false},
      {"avx2", "x86-64-v3", "+fast-gather", {256, 16, false}, true},
      {"avx512", "x86-64-v4", "", {512, 32, true}, true},
  };
  static constexpr InstructionSet arm{"baseline", "generic", "+neon,+outline-atomics", {128, 32, false}, true};
  return is_for_arm(module) ? llvm::ArrayRef(arm) : llvm::ArrayRef(x86);
}

}  // namespace lambent::compiler::cpu
