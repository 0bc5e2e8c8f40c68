#include "backends/ptx/atomics.hpp"

#include "backends/back_off.hpp"
#include "ir/access.hpp"
#include "ir/atomic_loops.hpp"
#include "ir/small_atomics.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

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

// Runs a copy of the atomic in its place where `condition` holds, and returns that.
Instruction& branch_off(Instruction& atomic, Value* condition) {
  Instruction* then = nullptr;
  Instruction* otherwise = nullptr;
  SplitBlockAndInsertIfThenElse(condition, &atomic, &then, &otherwise);
  Instruction* copy = IRBuilder<>(then).Insert(atomic.clone());
  if (!atomic.use_empty()) {
    PHINode* result = IRBuilder<>(&atomic).CreatePHI(atomic.getType(), 2);
    atomic.replaceAllUsesWith(result);
    result->addIncoming(copy, then->getParent());
    result->addIncoming(&atomic, otherwise->getParent());
  }
  atomic.moveBefore(otherwise);
  return *copy;
}

bool points_only_into(Value* pointer, function_ref<bool(const Value*)> is_wanted) {
  SmallVector<const Value*, 2> objects;
  getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  return all_of(objects, is_wanted);
}

// PTX has no atomics on a thread's own memory.
void make_plain_where_private(Function& function) {
  if (none_of(instructions(function), IsaPred<AllocaInst>)) return;
  for (const Access& access : accesses_of(function)) {
    Value* pointer = access.pointer->get();
    if (!access.instruction().isAtomic() || pointer->getType()->getPointerAddressSpace() != 0 ||
        points_only_into(pointer, IsaPred<Argument, GlobalVariable>))
      continue;
    IRBuilder<> builder(&access.instruction());
    make_non_atomic(
        branch_off(access.instruction(), builder.CreateIntrinsic(Intrinsic::nvvm_isspacep_local, {}, {pointer})));
  }
}

// In global memory, the instruction flushes denormal floats. Beside an operand as large as this they vanish anyway, and
// no sum is one.
void keep_denormals(Function& function) {
  constexpr double safe_operand = 0x1p-100;
  for (const Access& access : accesses_of(function)) {
    auto* atomic = dyn_cast<AtomicRMWInst>(&access.instruction());
    if (!atomic || atomic->getOperation() != AtomicRMWInst::FAdd || !atomic->getType()->isFloatTy() ||
        points_only_into(atomic->getPointerOperand(), IsaPred<GlobalVariable>))
      continue;
    IRBuilder<> builder(atomic);
    Value* operand = atomic->getValOperand();
    Instruction& tiny =
        branch_off(*atomic, builder.CreateFCmpOLT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, operand),
                                                  ConstantFP::get(operand->getType(), safe_operand)));
    builder.SetInsertPoint(&tiny);
    tiny.replaceAllUsesWith(emit_atomic_loop(builder, atomic->getPointerOperand(), operand->getType(),
                                             atomic->getOrdering(), atomic->getSyncScopeID(),
                                             [&](Value* old) { return builder.CreateFAdd(old, operand); }));
    tiny.eraseFromParent();
  }
}

}  // namespace

void lower_atomics(Function& function, bool fast_math) {
  expand_atomic_extremes(function);
  make_plain_where_private(function);
  if (!fast_math) keep_denormals(function);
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
  back_off_retries(function, [](IRBuilderBase& builder, Value* nanoseconds) {
    // Warps must not come back together, as they do from nanosleep, so each spins for a time of its own: one to three
    // cycles for each nanosecond.
    constexpr StringLiteral spin =
        "{ .reg .u32 %start, %time, %wait; .reg .pred %early; mov.u32 %start, %clock; "
        "mul.lo.u32 %wait, %start, 2654435761; mul.hi.u32 %wait, %wait, $0; mad.lo.u32 %wait, %wait, 2, $0; "
        "pause: mov.u32 %time, %clock; sub.u32 %time, %time, %start; setp.lt.u32 %early, %time, %wait; "
        "@%early bra pause; }";
    auto* type = FunctionType::get(builder.getVoidTy(), {builder.getInt32Ty()}, false);
    builder.CreateCall(InlineAsm::get(type, spin, "r", /*hasSideEffects=*/true), {nanoseconds});
  });
}

}  // namespace lambent::compiler::ptx
