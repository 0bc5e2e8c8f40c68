#include "backends/cpu/vector/counted_loops.hpp"

#include "analysis/item_loop.hpp"

namespace lambent::compiler::cpu {

using namespace llvm;

void CountedLoop::go_to_step(bool is_last, IRBuilder<>& builder, EntryEvaluator& evaluate) const {
  for (const auto& [variable, first, stride] : counters) {
    Type* type = variable->getType();
    Value* steps = is_last ? builder.CreateZExtOrTrunc(evaluate(repeats), type) : ConstantInt::get(type, 0);
    evaluate.set(variable,
                 builder.CreateAdd(evaluate(first), builder.CreateMul(steps, ConstantInt::getSigned(type, stride))));
  }
}

void CountedLoop::count_from_zero(ValueToValueMapTy& copies) const {
  auto& start = *cast<BasicBlock>(copies[header]);
  Type* type = repeats->getType();
  IRBuilder<> builder(&start.front());
  PHINode* step = builder.CreatePHI(type, 2, "step");
  builder.SetInsertPoint(start.getTerminator());
  Value* next = builder.CreateAdd(step, ConstantInt::get(type, 1));
  for (BasicBlock* from : predecessors(&start))
    step->addIncoming(from == copies[before] ? ConstantInt::get(type, 0) : next, from);
  auto* branch = cast<BranchInst>(copies[exit]);
  builder.SetInsertPoint(branch);
  branch->setCondition(
      builder.CreateICmp(leaves_if ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE, step, MapValue(repeats, copies)));
}

std::vector<CountedLoop> find_counted_loops(Function& item) {
  LoopAnalyses analyses(item);
  std::vector<CountedLoop> found;
  for (const Loop* loop : analyses.loops.getLoopsInPreorder()) {
    if (!steps_of(*loop, analyses.evolution)) continue;
    auto* exit = cast<BranchInst>(loop->getExitingBlock()->getTerminator());
    Value* repeats = emit_before(*loop, analyses.evolution.getBackedgeTakenCount(loop), analyses.evolution);
    if (!repeats) continue;
    found.push_back(
        {loop->getLoopPreheader(), loop->getHeader(), exit, !loop->contains(exit->getSuccessor(0)), repeats, {}});
    const Counters counters(*loop, analyses.evolution);
    for (PHINode& phi : loop->getHeader()->phis()) {
      if (!counters.contains(&phi) || !(phi.getType()->isIntegerTy(32) || phi.getType()->isIntegerTy(64))) continue;
      const auto [first, stride] = counters.parts_of(&phi);
      if (const auto* constant = dyn_cast<ConstantInt>(stride); constant && constant->getValue().isSignedIntN(16))
        found.back().counters.push_back({&phi, first, constant->getSExtValue()});
    }
  }
  const EntryValues entry_values = find_entry_values(item);
  erase_if(found, [&](const CountedLoop& loop) { return !is_known_at_entry(*loop.repeats, entry_values); });
  for (CountedLoop& loop : found)
    erase_if(loop.counters, [&](const auto& counter) { return !is_known_at_entry(*counter.first, entry_values); });
  return found;
}

}  // namespace lambent::compiler::cpu
