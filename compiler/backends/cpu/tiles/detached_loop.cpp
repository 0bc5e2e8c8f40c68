#include "backends/cpu/tiles/detached_loop.hpp"

#include "backends/cpu/vector/entry_values.hpp"

namespace lambent::compiler::cpu {

using namespace llvm;

Value* Slot::address(Phase& phase, unsigned rows_down) const {
  Value* own = table.address(phase, phase.get(Phase::workspace), phase.get(Phase::row), phase.get(Phase::column));
  return phase.CreatePtrAdd(own, phase.getInt64(rows_down * table.stride));
}

SmallVector<Slot> slots_of(const ItemLoop& loop) {
  return map_to_vector(loop.variables(), [](const LoopVariable& variable) { return Slot{variable}; });
}

bool can_detach(const ItemLoop& loop, ArrayRef<Slot> slots) {
  const auto* steps = dyn_cast<Instruction>(loop.steps);
  return (!steps || find_entry_values(*loop.body->getParent()).contains(steps)) && !slots.empty() &&
         all_of(slots, [](const Slot& slot) { return Table::can_hold(*slot.type()); });
}

Value* emit_steps(FunctionBuilder& builder, const ItemLoop& loop, ArrayRef<Value*> parameters) {
  EntryEvaluator evaluate(builder, parameters);
  Value* steps = evaluate(loop.steps);
  return builder.CreateSelect(evaluate.is_exact(), steps, builder.getInt64(0));
}

std::unique_ptr<Row> make_last_phase(const TiledItem& item, Axes axes, const ItemLoop& loop, ArrayRef<Slot> slots) {
  Phase last(item, axes, "after_loop");
  last.copy_item();
  BasicBlock& body = last.copy_of(*loop.body);
  auto* exit = cast<BranchInst>(body.getTerminator());
  exit->setCondition(last.getInt1(exit->getSuccessor(0) != &body));
  last.SetInsertPoint(exit);
  for (const Slot& slot : slots)
    if (is_contained(loop.results, slot.last))
      last.copy_of(slot.last)->replaceUsesOutsideBlock(slot.table.load(last, slot.address(last)), &body);
  std::unique_ptr<Row> row = last.finish();
  row->treat_as_minor();
  return row;
}

}  // namespace lambent::compiler::cpu
