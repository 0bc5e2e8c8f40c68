#pragma once

#include "backends/cpu/vector/vector_unit.hpp"

#include <lambent/detail/descriptor.hpp>

#include <llvm/ADT/StringRef.h>

namespace lambent::compiler::cpu {

struct InstructionSet {
  llvm::StringLiteral name;
  llvm::StringLiteral processor;
  llvm::StringLiteral features;
  VectorUnit unit;

  // SSE2 has no masked access, no gather and no blend, so it is left to LLVM's loop vectoriser.
  bool runs_masked_code() const { return unit.bits >= 256; }
};

inline constexpr InstructionSet instruction_sets[detail::isa_count] = {
    {"baseline", "x86-64", "", {128, 16, false}},
    {"avx2", "x86-64-v3", "+fast-gather", {256, 16, false}},
    {"avx512", "x86-64-v4", "", {512, 32, true}},
};

}  // namespace lambent::compiler::cpu
