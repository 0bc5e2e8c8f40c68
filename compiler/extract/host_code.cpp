#include "extract/host_code.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/MemoryBuiltins.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

// Clean-ups, noexcept guards and handlers that rethrow all end in something other than a return.
bool swallows_exceptions(InvokeInst& invoke) {
  return any_of(depth_first(invoke.getUnwindDest()),
                [](BasicBlock* block) { return isa<ReturnInst>(block->getTerminator()); });
}

void remove_unwinding(Function& function) {
  SmallVector<InvokeInst*> invokes;
  for (BasicBlock& block : function)
    if (auto* invoke = dyn_cast<InvokeInst>(block.getTerminator())) invokes.push_back(invoke);
  for (InvokeInst* invoke : invokes) {
    if (!swallows_exceptions(*invoke)) continue;
    IRBuilder<> builder(invoke);
    builder.CreateCall(function.getParent()->getOrInsertFunction(catch_marker, builder.getVoidTy()));
  }
  for (InvokeInst* invoke : invokes) changeToCall(invoke);
  removeUnreachableBlocks(function);
}

bool is_ignored(const Function& callee) {
  switch (callee.getIntrinsicID()) {
    case Intrinsic::lifetime_start:
    case Intrinsic::lifetime_end:
    case Intrinsic::invariant_start:
    case Intrinsic::invariant_end:
    case Intrinsic::prefetch:
    case Intrinsic::var_annotation:
    case Intrinsic::ubsantrap:
    case Intrinsic::assume: return true;
    default: break;
  }
  static constexpr StringLiteral prefixes[] = {"llvm.instrprof.",
                                               "llvm.x86.sse2.pause",
                                               "llvm.aarch64.hint",
                                               "__ubsan_handle_",
                                               "__sanitizer_",
                                               "__asan_",
                                               "__tsan_",
                                               "lambent_buffer_retain",
                                               "lambent_buffer_release",
                                               "lambent_buffer_note"};
  return any_of(prefixes, [&](StringRef prefix) { return callee.getName().starts_with(prefix); });
}

// To see whether a [[noreturn]] function returns, UBSan takes that attribute away and puts a report after each call.
void restore_no_return(CallInst& report) {
  Instruction* earlier = report.getPrevNode();
  BasicBlock* before = report.getParent()->getSinglePredecessor();
  if (!earlier && before && before->getSingleSuccessor()) earlier = before->getTerminator()->getPrevNode();
  if (auto* call = dyn_cast_or_null<CallInst>(earlier); call && !isa<IntrinsicInst>(call)) call->setDoesNotReturn();
}

bool reports_undefined_behaviour(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee &&
         (callee->getIntrinsicID() == Intrinsic::ubsantrap || callee->getName().starts_with("__ubsan_handle_"));
}

// UBSan's tests turn addresses into numbers and hide the arithmetic of indices, so they go with their reports.
void remove_sanitizer_tests(Function& function) {
  bool has_any = false;
  for (BasicBlock& block : function) {
    auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    if (!branch || !branch->isConditional() || !branch->hasMetadata(LLVMContext::MD_nosanitize) ||
        none_of(*branch->getSuccessor(1), reports_undefined_behaviour))
      continue;
    Value* passes = branch->getCondition();
    branch->setCondition(ConstantInt::getTrue(function.getContext()));
    RecursivelyDeleteTriviallyDeadInstructions(passes);
    has_any = true;
  }
  if (!has_any) return;
  removeUnreachableBlocks(function);
  SmallVector<WeakVH> leftovers;
  for (Instruction& instruction : instructions(function)) {
    if (!instruction.hasMetadata(LLVMContext::MD_nosanitize)) continue;
    leftovers.push_back(&instruction);
    auto* part = dyn_cast<ExtractValueInst>(&instruction);
    auto* tested =
        part && part->getIndices()[0] == 0 ? dyn_cast<WithOverflowInst>(part->getAggregateOperand()) : nullptr;
    if (!tested) continue;
    auto* plain =
        BinaryOperator::Create(tested->getBinaryOp(), tested->getLHS(), tested->getRHS(), "", part->getIterator());
    plain->setHasNoSignedWrap(tested->isSigned());
    plain->setDebugLoc(part->getDebugLoc());
    part->replaceAllUsesWith(plain);
  }
  for (Value* leftover : leftovers)
    if (leftover) RecursivelyDeleteTriviallyDeadInstructions(leftover);
}

// What the call means in a kernel, if that is simply a value.
Value* plain_result(CallInst& call, const Function& callee) {
  switch (callee.getIntrinsicID()) {
    case Intrinsic::is_constant: return ConstantInt::getFalse(call.getType());
    case Intrinsic::objectsize:
      return lowerObjectSizeCall(cast<IntrinsicInst>(&call), call.getDataLayout(), nullptr, true);
    case Intrinsic::expect:
    case Intrinsic::expect_with_probability:
    case Intrinsic::ptr_annotation:
    case Intrinsic::launder_invariant_group:
    case Intrinsic::strip_invariant_group: return call.getArgOperand(0);
    default:
      return is_contained({"lambent_buffer_elements", "lambent_local_elements"}, callee.getName())
                 ? call.getArgOperand(0)
                 : nullptr;
  }
}

}  // namespace

void strip_host_code(Function& function) {
  remove_unwinding(function);
  remove_sanitizer_tests(function);
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* call = dyn_cast<CallInst>(&instruction);
    const Function* callee = call ? call->getCalledFunction() : nullptr;
    if (!callee) continue;
    call->setTailCallKind(CallInst::TCK_None);
    if (is_ignored(*callee) && isa<UnreachableInst>(call->getNextNode())) restore_no_return(*call);
    Value* result = is_ignored(*callee) ? PoisonValue::get(call->getType()) : plain_result(*call, *callee);
    if (!result) continue;
    if (!call->use_empty()) call->replaceAllUsesWith(result);
    call->eraseFromParent();
  }
}

void allow_unrolling(Function& function) {
  DenseMap<MDNode*, MDNode*> replacements;  // the latches of one loop share its hints
  for (BasicBlock& block : function)
    if (MDNode* hints = block.getTerminator()->getMetadata(LLVMContext::MD_loop)) {
      MDNode*& allowing = replacements[hints];
      if (!allowing)
        allowing = makePostTransformationMetadata(function.getContext(), hints, {"llvm.loop.unroll.disable"}, {});
      block.getTerminator()->setMetadata(LLVMContext::MD_loop, allowing);
    }
}

void keep_variable_names(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    auto* store = dyn_cast<StoreInst>(&instruction);
    auto* variable = store ? dyn_cast<AllocaInst>(store->getPointerOperand()) : nullptr;
    auto* value = store ? dyn_cast<Instruction>(store->getValueOperand()) : nullptr;
    // Clang's own temporaries have a dot in their names.
    if (variable && value && !isa<AllocaInst>(value) && !variable->getName().contains('.') &&
        variable->getName() != "retval")
      value->setName(variable->getName() + ".value");
  }
}

}  // namespace lambent::compiler
