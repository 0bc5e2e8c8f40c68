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

SmallVector<LoopVariable> OwnWork::variables(const ItemLoop& loop) const {
  SmallVector<LoopVariable> all = loop.variables();
  for (Value* value : of_items) all.push_back({value, value, nullptr});
  return all;
}

std::optional<OwnWork> find_own_work(const ItemLoop& loop, function_ref<bool(Value*)> is_shared) {
  OwnWork work;
  SmallPtrSet<const Value*, 16> own(loop.carried.begin(), loop.carried.end());
  SmallVector<Value*> left(loop.results.begin(), loop.results.end());
  for (PHINode* variable : loop.carried) left.push_back(variable->getIncomingValueForBlock(loop.body));
  while (!left.empty()) {
    Value* value = left.pop_back_val();
    if (is_shared(value)) continue;
    if (!loop.computes(value)) {
      work.of_items.insert(value);
    } else if (own.insert(value).second) {
      if (!is_harmless(*cast<Instruction>(value))) return std::nullopt;
      append_range(left, cast<Instruction>(value)->operand_values());
    }
  }
  for (Instruction& instruction : make_range(loop.body->getFirstNonPHIIt(), loop.body->end()))
    if (own.contains(&instruction)) work.own.push_back(&instruction);
  return work;
}

std::optional<Reuse> find_reuse(const ItemLoop& loop, unsigned down, unsigned across) {
  SmallSetVector<Value*, 4> of_rows, of_columns;
  std::optional<OwnWork> work = find_own_work(loop, [&](Value* value) {
    bool by_row = (loop.sources_of(value) >> down & 1) != 0, by_column = (loop.sources_of(value) >> across & 1) != 0;
    if (by_row != by_column) (by_row ? of_rows : of_columns).insert(value);
    return !by_row || !by_column;
  });
  if (!work || of_rows.empty() || none_of(of_columns, [&](const Value* value) { return loop.computes(value); }))
    return std::nullopt;
  return Reuse{std::move(*work), std::move(of_rows), std::move(of_columns)};
}

}  // namespace lambent::compiler
