#include "backends/cpu/vector/streaming.hpp"

#include "backends/cpu/vector/entry_values.hpp"
#include "backends/cpu/vector/memory.hpp"
#include "backends/cpu/vector/tuning.hpp"
#include "ir/loop_analyses.hpp"
#include "ir/target.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

constexpr StringLiteral open_question = "lambent.exceeds_cache";

std::int64_t size_of(const StoreInst& store) {
  return store.getDataLayout().getTypeStoreSize(store.getValueOperand()->getType());
}

// Those outside all loops.
SmallVector<StoreInst*> ascending_stores(const Divergence& shapes) {
  SmallVector<StoreInst*> stores;
  for (Instruction& instruction : instructions(shapes.function()))
    if (auto* store = dyn_cast<StoreInst>(&instruction);
        store && pattern_of(*store, shapes) == AccessPattern::contiguous &&
        shapes(store->getPointerOperand()).stride > 0 && !shapes.schedule().loops().getLoopFor(store->getParent()))
      stores.push_back(store);
  return stores;
}

// Takes every index and size to be 100.
struct Sampler : SCEVRewriteVisitor<Sampler> {
  using SCEVRewriteVisitor::SCEVRewriteVisitor;
  const SCEV* visitUnknown(const SCEVUnknown* value) {
    Type* type = value->getType();
    return type->isIntegerTy() && type->getIntegerBitWidth() >= 8 ? SE.getConstant(type, 100) : value;
  }
};

}  // namespace

StoreInst* find_leading_store(const Divergence& shapes) {
  EntryValues entry_values = find_entry_values(shapes.function());
  StoreInst* widest = nullptr;
  for (StoreInst* store : ascending_stores(shapes))
    if (entry_values.contains(dyn_cast<Instruction>(store->getPointerOperand())) &&
        (!widest || size_of(*store) > size_of(*widest)))
      widest = store;
  return widest;
}

SmallVector<Value*> find_input_streams(const Divergence& shapes) {
  EntryValues entry_values = find_entry_values(shapes.function());
  std::optional<LoopAnalyses> analyses;
  SmallVector<Value*> streams;
  for (Instruction& load : make_filter_range(instructions(shapes.function()), IsaPred<LoadInst>)) {
    Value* pointer = load.getOperand(0);
    if (pattern_of(load, shapes) != AccessPattern::contiguous || shapes(pointer).stride < 0 ||
        !entry_values.contains(dyn_cast<Instruction>(pointer)))
      continue;
    auto is_near = [&](Value* other) {
      if (getUnderlyingObject(other) != getUnderlyingObject(pointer)) return false;
      ScalarEvolution& evolution = (analyses ? *analyses : analyses.emplace(shapes.function())).evolution;
      const auto* gap =
          dyn_cast<SCEVConstant>(evolution.getMinusSCEV(evolution.getSCEV(other), evolution.getSCEV(pointer)));
      return gap && gap->getAPInt().abs().ult(tuning::prefetch_distance);
    };
    if (none_of(streams, is_near)) streams.push_back(pointer);
    if (streams.size() > 2 * tuning::max_input_streams) break;
  }
  return streams;
}

void keep_foremost_streams(SmallVector<Value*>& streams, Function& item) {
  LoopAnalyses analyses(item);
  ScalarEvolution& evolution = analyses.evolution;
  Sampler sampler(evolution);
  SmallVector<Value*> foremost;
  for (Value* stream : streams) {
    auto* other =
        find_if(foremost, [&](Value* each) { return getUnderlyingObject(each) == getUnderlyingObject(stream); });
    if (other == foremost.end())
      foremost.push_back(stream);
    else if (const SCEV* lead = evolution.getMinusSCEV(evolution.getSCEV(stream), evolution.getSCEV(*other));
             !isa<SCEVCouldNotCompute>(lead) && evolution.isKnownPositive(sampler.visit(lead)))
      *other = stream;
  }
  streams = std::move(foremost);
}

void mark_streamable_stores(const Divergence& shapes, const Interface& interface) {
  // Arm's cores recognise a stream of stores by themselves.
  if (is_for_arm(*shapes.function().getParent())) return;
  // An atomic might publish what is still on its way to memory.
  if (any_of(instructions(shapes.function()), std::mem_fn(&Instruction::isAtomic))) return;
  SmallVector<StoreInst*> stores = ascending_stores(shapes);
  erase_if(stores, [&](const StoreInst* store) {
    const auto* array = dyn_cast<Argument>(getUnderlyingObject(store->getPointerOperand()));
    return !array || array->getArgNo() >= interface.arrays.size() || interface.arrays[array->getArgNo()].read;
  });
  if (stores.size() > tuning::max_output_streams) return;
  for (StoreInst* store : stores) {
    LLVMContext& context = store->getContext();
    store->setMetadata(LLVMContext::MD_nontemporal,
                       MDNode::get(context, ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), 1))));
  }
}

Value* emit_exceeds_cache(IRBuilder<>& builder, std::int64_t element_bytes) {
  FunctionCallee question = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      open_question, builder.getInt1Ty(), builder.getInt64Ty());
  return builder.CreateCall(question, builder.getInt64(element_bytes));
}

void finish_streaming(Function& function, Value* cache_bytes_per_item) {
  std::uint64_t widest_element = 0;
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (auto* call = dyn_cast<CallInst>(&instruction); call && call->getCalledOperand()->getName() == open_question) {
      auto* element = cast<ConstantInt>(call->getArgOperand(0));
      widest_element = std::max(widest_element, element->getZExtValue());
      ReplaceInstWithInst(call, new ICmpInst(CmpInst::ICMP_ULT, cache_bytes_per_item, element));
    }
  if (widest_element == 0 || is_for_arm(*function.getParent())) return;

  // Nothing else orders such stores before the thread reports that it is done.
  Instruction* end = &*find_if(instructions(function), IsaPred<ReturnInst>);
  IRBuilder<> builder(end);
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(
      builder.CreateICmpULT(cache_bytes_per_item, builder.getInt64(widest_element)), end, /*Unreachable=*/false));
  builder.CreateIntrinsic(builder.getVoidTy(), Intrinsic::x86_sse_sfence, {});
}

}  // namespace lambent::compiler::cpu
