// An item over one dimension often starts with `y = i / n, x = i % n`, which hides that it has two.
#pragma once

#include "ir/pass_runner.hpp"

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace lambent::compiler {

// Shorter ones are no second dimension to speak of.
inline constexpr std::int64_t shortest_row = 16;

struct Unflattened {
  // It takes the original's parameters, then n, the y and x of the first item, those of the last, and its own y and x.
  // In the first row before the first item, and in the last after the last, it does nothing. As a signed number of
  // n's type or its own, no i may be negative.
  llvm::Function* item;
  llvm::Value* row_length;  // n, in the original
};

// The item's last argument is its only index. `is_known` says whether a value can be computed before it runs.
std::optional<Unflattened> unflatten(llvm::Function& item, llvm::function_ref<bool(const llvm::Instruction&)> is_known,
                                     PassRunner& passes);

}  // namespace lambent::compiler
