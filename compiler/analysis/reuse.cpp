#include "analysis/reuse.hpp"

#include "ir/math_functions.hpp"

#include <llvm/Analysis/ValueTracking.h>

namespace lambent::compiler {

using namespace llvm;

bool is_harmless(const Instruction& instruction) {
  return !isa<PHINode>(instruction) && !instruction.mayReadOrWriteMemory() &&
         instruction.getType()->isSingleValueType() &&
         (math_function_of(instruction) || isSafeToSpeculativelyExecute(&instruction));
}

std::optional<Reuse> find_reuse(const ItemLoop& loop, unsigned down, unsigned across) {
  auto is_in_loop = [&](const Value* value) {
    return isa<Instruction>(value) && cast<Instruction>(value)->getParent() == loop.body;
  };
  Reuse reuse;
  SmallPtrSet<const Value*, 16> own(loop.carried.begin(), loop.carried.end());
  SmallVector<Value*> left(loop.results.begin(), loop.results.end());
  for (PHINode* variable : loop.carried) left.push_back(variable->getIncomingValueForBlock(loop.body));
  while (!left.empty()) {
    Value* value = left.pop_back_val();
    bool by_row = (loop.sources_of(value) >> down & 1) != 0, by_column = (loop.sources_of(value) >> across & 1) != 0;
    if (by_row != by_column) {
      (by_row ? reuse.of_rows : reuse.of_columns).insert(value);
    } else if (by_row && !is_in_loop(value)) {
      reuse.of_items.insert(value);
    } else if (by_row && own.insert(value).second) {
      if (!is_harmless(*cast<Instruction>(value))) return std::nullopt;
      append_range(left, cast<Instruction>(value)->operand_values());
    }
  }
  for (Instruction& instruction : make_range(loop.body->getFirstNonPHIIt(), loop.body->end()))
    if (own.contains(&instruction)) reuse.own.push_back(&instruction);
  if (reuse.of_rows.empty() || reuse.of_columns.empty() || none_of(reuse.of_columns, is_in_loop)) return std::nullopt;
  return reuse;
}

}  // namespace lambent::compiler
