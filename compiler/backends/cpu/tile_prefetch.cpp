#include "backends/cpu/tile_prefetch.hpp"

#include "backends/cpu/vector/prefetch.hpp"
#include "ir/builtins.hpp"
#include "ir/loop_analyses.hpp"
#include "versions/llvm.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace lambent::compiler::cpu {

using namespace llvm;

void prefetch_next_tiles(Function& item) {
  constexpr unsigned max_prefetches = 4;
  auto barriers = calls_of(Builtin::barrier, item);
  if (barriers.empty()) return;
  LoopAnalyses analyses(item);
  SCEVExpander expander = make_expander(analyses.evolution, "tile");
  unsigned count = 0;
  for (Instruction* load : to_vector(make_pointer_range(instructions(item)))) {
    if (!isa<LoadInst>(load) || !isa<Argument>(getUnderlyingObject(load->getOperand(0)))) continue;
    Value* pointer = load->getOperand(0);
    const auto* course = dyn_cast<SCEVAddRecExpr>(analyses.evolution.getSCEV(pointer));
    if (!course || !course->isAffine() || !course->getLoop()->getLoopPreheader()) continue;
    auto barrier = find_if(barriers, [&](CallInst* each) {
      return analyses.loops.getLoopFor(each->getParent()) == course->getLoop() &&
             analyses.dominators.dominates(load, each);
    });
    const SCEV* step = course->getStepRecurrence(analyses.evolution);
    Instruction* before_loop = course->getLoop()->getLoopPreheader()->getTerminator();
    if (barrier == barriers.end() || !expander.isSafeToExpandAt(step, before_loop)) continue;
    IRBuilder<> builder((*barrier)->getNextNode());
    emit_prefetch(builder, builder.CreatePtrAdd(pointer, expander.expandCodeFor(step, nullptr, before_loop)));
    if (++count == max_prefetches) return;
  }
}

}  // namespace lambent::compiler::cpu
