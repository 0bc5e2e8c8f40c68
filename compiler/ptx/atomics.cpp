#include "ptx/atomics.hpp"

#include "kernel/small_atomics.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

namespace lambent::compiler::ptx {
namespace {

using namespace llvm;

void emit_fence(Instruction* before, bool is_sequential) {
  IRBuilder<> builder(before);
  builder.CreateCall(InlineAsm::get(FunctionType::get(builder.getVoidTy(), false),
                                    is_sequential ? "fence.sc.gpu;" : "fence.acq_rel.gpu;", "~{memory}",
                                    /*hasSideEffects=*/true));
}

// Returns the order that it had.
template <class Atomic>
AtomicOrdering relax(Atomic& atomic) {
  AtomicOrdering order = atomic.getOrdering();
  atomic.setOrdering(AtomicOrdering::Monotonic);
  return order;
}

AtomicOrdering relax(Instruction& instruction) {
  if (auto* load = dyn_cast<LoadInst>(&instruction)) return relax(*load);
  if (auto* store = dyn_cast<StoreInst>(&instruction)) return relax(*store);
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return relax(*update);
  auto& swap = cast<AtomicCmpXchgInst>(instruction);
  AtomicOrdering order = swap.getMergedOrdering();
  swap.setSuccessOrdering(AtomicOrdering::Monotonic);
  swap.setFailureOrdering(AtomicOrdering::Monotonic);
  return order;
}

}  // namespace

void lower_atomics(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (auto* fence = dyn_cast<FenceInst>(&instruction)) {
      emit_fence(fence, fence->getOrdering() == AtomicOrdering::SequentiallyConsistent);
      fence->eraseFromParent();
    } else if (instruction.isAtomic()) {
      AtomicOrdering order = relax(instruction);
      if (isReleaseOrStronger(order)) emit_fence(&instruction, order == AtomicOrdering::SequentiallyConsistent);
      if (isAcquireOrStronger(order) && !isa<StoreInst>(instruction)) emit_fence(instruction.getNextNode(), false);
    }
  }
  widen_small_atomics(function);
}

}  // namespace lambent::compiler::ptx
