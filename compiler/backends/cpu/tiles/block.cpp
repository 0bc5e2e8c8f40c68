#include "backends/cpu/tiles/block.hpp"

namespace lambent::compiler::cpu {

using namespace llvm;

Recomputation shared_values(const ItemLoop& loop, Phase& phase, Value* place) {
  Value* step = phase.CreateAdd(phase.get(Phase::first_step), place);
  return {phase, [&loop, &phase, step](Value* original, Recomputation& self) -> Value* {
            if (isa<Argument>(original)) return phase.copy_of(original);
            return loop.counters.contains(original) ? loop.counters.emit(phase, original, step, self) : nullptr;
          }};
}

Function& make_block(const TiledItem& item, Axes axes, const ItemLoop& loop, ArrayRef<Instruction*> work,
                     ArrayRef<Slot> slots, ArrayRef<StagedValue> staged_values, unsigned rows) {
  Phase block(item, axes, "block");
  BasicBlock *start = block.GetInsertBlock(), *body = BasicBlock::Create(block.getContext(), "step", &block.function()),
             *end = BasicBlock::Create(block.getContext(), "end", &block.function());
  std::vector<DenseMap<Value*, Value*>> copies(rows);
  PHINode* step = PHINode::Create(block.getInt64Ty(), 2, "step", body);
  for (auto [row, own] : enumerate(copies))
    for (const Slot& slot : slots) {
      if (!slot.first) continue;
      own[slot.in_loop] = slot.table.load(block, slot.address(block, row));
      if (!slot.last) continue;
      PHINode* variable = PHINode::Create(slot.type(), 2, slot.in_loop->getName(), body);
      variable->addIncoming(std::exchange(own[slot.in_loop], variable), start);
    }
  block.CreateBr(body);

  block.SetInsertPoint(body);
  Recomputation of_all = shared_values(loop, block, step);
  DenseMap<Value*, Value*> of_column;
  auto operand = [&](unsigned row, Value* original) {
    if (Value* known = copies[row].lookup(original)) return known;
    const auto* staged = find_if(staged_values, [&](const StagedValue& each) { return each.value == original; });
    if (staged == staged_values.end()) return of_all(original);
    const Table& table = staged->table;
    Value* workspace = block.get(Phase::workspace);
    if (staged->of_row)
      return copies[row][original] =
                 table.load(block, block.CreatePtrAdd(table.address(block, workspace, block.get(Phase::row), step),
                                                      block.getInt64(row * table.stride)));
    Value*& shared = of_column[original];
    return shared =
               shared ? shared : table.load(block, table.address(block, workspace, step, block.get(Phase::column)));
  };
  SmallVector<Value*> results;
  for (unsigned row : seq(rows)) {
    for (Instruction* original : work) {
      Instruction* copy = original->clone();
      for (Use& use : copy->operands()) use.set(operand(row, use.get()));
      copies[row][original] = block.Insert(copy);
    }
    for (const Slot& slot : slots) {
      results.push_back(slot.last ? operand(row, slot.last) : nullptr);
      if (slot.first && slot.last) cast<PHINode>(copies[row][slot.in_loop])->addIncoming(results.back(), body);
    }
  }
  Value* next = block.CreateNUWAdd(step, block.getInt64(1));
  step->addIncoming(block.getInt64(0), start);
  step->addIncoming(next, body);
  block.CreateCondBr(block.CreateICmpEQ(next, block.get(Phase::steps)), end, body);

  block.SetInsertPoint(end);
  for (auto [number, result] : enumerate(results))
    if (const Slot& slot = slots[number % slots.size()]; result)
      slot.table.store(block, result, slot.address(block, number / slots.size()));
  block.CreateRetVoid();
  return block.function();
}

}  // namespace lambent::compiler::cpu
