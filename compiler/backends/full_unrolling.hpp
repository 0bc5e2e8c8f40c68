#pragma once

#include "ir/loop_analyses.hpp"
#include "ir/pass_runner.hpp"

namespace lambent::compiler {

// Unrolls each loop of a fixed length that then has at most `limit` instructions, or `limit_for_registers` if it
// indexes a private array, which may so move into registers. A #pragma of the user's has the last word.
void unroll_fully(llvm::Function& function, PassRunner& passes, unsigned limit, unsigned limit_for_registers);

// Gives each innermost loop the count that `choose` returns, if that is more than 1. Returns whether it gave any.
bool request_unroll_counts(llvm::Function& function,
                           llvm::function_ref<unsigned(const llvm::Loop&, llvm::ScalarEvolution&)> choose);

unsigned instruction_count(const llvm::Loop& loop);

}  // namespace lambent::compiler
