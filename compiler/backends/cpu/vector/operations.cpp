#include "backends/cpu/vector/operations.hpp"

#include "backends/cpu/vector/division.hpp"
#include "backends/cpu/vector/lane_by_lane.hpp"
#include "backends/cpu/vector/linear_values.hpp"
#include "backends/cpu/vector/memory.hpp"
#include "backends/cpu/vector/prefetch.hpp"
#include "backends/cpu/vector/transposition.hpp"
#include "backends/cpu/vector_math.hpp"
#include "versions/llvm.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

bool has_vector_form(const IntrinsicInst& call, ShapeOf shape_of) {
  Intrinsic::ID id = call.getIntrinsicID();
  return (isTriviallyVectorizable(id) || isa<WithOverflowInst>(call)) && all_of(call.args(), [&](const Use& argument) {
           return !stays_scalar(id, argument.getOperandNo()) || shape_of(argument).is_uniform();
         });
}

Value* emit_elementwise(LaneBuilder& builder, Instruction& original, unsigned part) {
  Type* type = builder.vector_type(original.getType());
  auto* call = dyn_cast<IntrinsicInst>(&original);
  auto may_stay_scalar = [&](unsigned position) {
    if (call) return stays_scalar(call->getIntrinsicID(), position);
    return isa<GetElementPtrInst>(original) || (isa<SelectInst>(original) && position == 0);
  };
  SmallVector<Value*, 4> operands;
  for (Use& use : call ? call->args() : original.operands())
    operands.push_back(may_stay_scalar(use.getOperandNo()) ? builder.operand(use, part) : builder.vectors(use)[part]);

  if (call)
    return builder.CreateIntrinsic(type, call->getIntrinsicID(), operands, isa<FPMathOperator>(call) ? call : nullptr);
  // An address can count as varying although all its operands are uniform, if it is too far from being linear.
  if (isa<GetElementPtrInst>(original) && none_of(operands, [](Value* each) { return each->getType()->isVectorTy(); }))
    operands[0] = builder.vectors(original.getOperand(0))[part];
  Instruction* copy = builder.copy(original, [&, next = operands.begin()](Value*) mutable { return *next++; });
  copy->mutateType(type);
  return copy;
}

// The library takes a slow path for any lane with an unusual argument, so inactive lanes get a usual one.
Parts emit_library_call(LaneBuilder& builder, CallInst& call) {
  Type* element = call.getType();
  unsigned lanes = builder.width.lanes, per_call = builder.unit.bits / element->getScalarSizeInBits();
  per_call = std::min(per_call, std::max(lanes, 128 / element->getScalarSizeInBits()));
  Function& function = declare_vector_math(call, per_call);
  Value* usual =
      builder.filled(ConstantFP::get(element, call.getCalledFunction()->getName().starts_with("acosh") ? 2 : 0.5))[0];
  return builder.each_part([&](unsigned part) {
    SmallVector<Value*> results;
    for (unsigned first = 0; first < lanes; first += per_call) {
      auto arguments = map_to_vector(call.args(), [&](Value* argument) {
        Value* active = builder.CreateSelect(builder.mask[part], builder.vectors(argument)[part], usual);
        return builder.CreateShuffleVector(active, usual, createSequentialMask(first, per_call, 0));
      });
      results.push_back(builder.CreateCall(&function, arguments));
    }
    return builder.CreateShuffleVector(builder.joined(results), createSequentialMask(0, lanes, 0));
  });
}

}  // namespace

Method method_for(const Instruction& instruction, ShapeOf shape_of) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  if (intrinsic && intrinsic->isAssumeLikeIntrinsic() && intrinsic->use_empty()) return Method::omitted;
  if (is_prefetch(instruction)) return Method::prefetch;
  if (is_transposition(instruction)) return Method::transposition;
  if (shape_of(&instruction).kind == Shape::linear) return Method::scalar;
  if (isa<LoadInst, StoreInst>(instruction)) return Method::access;
  if (is_slow_division(instruction)) return Method::division;
  if (has_vector_math(instruction)) return Method::library_call;
  if (is_combinable_atomic(instruction, shape_of)) return Method::combined_atomic;
  if (intrinsic && has_vector_form(*intrinsic, shape_of)) return Method::elementwise;
  return isa<CallInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction) ? Method::lane_by_lane : Method::elementwise;
}

bool needs_an_active_lane(const Instruction& instruction, ShapeOf shape_of) {
  switch (method_for(instruction, shape_of)) {
    case Method::scalar: return !isa<AllocaInst>(instruction) && !isSafeToSpeculativelyExecute(&instruction);
    case Method::access: return pattern_of(instruction, shape_of) == AccessPattern::one_address;
    case Method::transposition:
    case Method::combined_atomic: return true;
    default: return false;
  }
}

void emit_operation(LaneBuilder& builder, Instruction& instruction) {
  Parts result;
  switch (method_for(instruction, builder.shape_of)) {
    case Method::omitted: break;
    case Method::scalar: result = {emit_base(builder, instruction)}; break;
    case Method::elementwise:
      result = builder.each_part([&](unsigned part) { return emit_elementwise(builder, instruction, part); });
      break;
    case Method::access: result = emit_access(builder, instruction); break;
    case Method::division: result = emit_division(builder, instruction); break;
    case Method::library_call: result = emit_library_call(builder, cast<CallInst>(instruction)); break;
    case Method::combined_atomic: emit_combined_atomic(builder, cast<AtomicRMWInst>(instruction)); break;
    case Method::prefetch: emit_vector_prefetch(builder, instruction); break;
    case Method::transposition: emit_transposition(builder, *as_transposition(instruction)); break;
    case Method::lane_by_lane: result = emit_lane_by_lane(builder, instruction); break;
  }
  builder.define(instruction, std::move(result));
}

}  // namespace lambent::compiler::cpu
