#include "extract/neon.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

// An operation that has a form for each lane, one for neighbouring pairs ("p") and one across a vector ("v").
Value* combine_lanes(IRBuilder<>& builder, StringRef operation, Value* a, Value* b) {
  if (operation == "fadd") return builder.CreateFAdd(a, b);
  if (operation == "add" || operation == "sadd" || operation == "uadd") return builder.CreateAdd(a, b);
  const Intrinsic::ID extreme = StringSwitch<Intrinsic::ID>(operation)
                                    .Case("fmin", Intrinsic::minimum)
                                    .Case("fmax", Intrinsic::maximum)
                                    .Case("fminnm", Intrinsic::minnum)
                                    .Case("fmaxnm", Intrinsic::maxnum)
                                    .Case("smin", Intrinsic::smin)
                                    .Case("smax", Intrinsic::smax)
                                    .Case("umin", Intrinsic::umin)
                                    .Case("umax", Intrinsic::umax)
                                    .Default(Intrinsic::not_intrinsic);
  return extreme != Intrinsic::not_intrinsic ? builder.CreateBinaryIntrinsic(extreme, a, b) : nullptr;
}

Value* combine_pairs(IRBuilder<>& builder, StringRef operation, Value* a, Value* b, unsigned results) {
  Value* even = builder.CreateShuffleVector(a, b, createStrideMask(0, 2, results));
  return combine_lanes(builder, operation, even, builder.CreateShuffleVector(a, b, createStrideMask(1, 2, results)));
}

// `name` is what follows llvm.aarch64.neon.
Value* lower_neon_intrinsic(IRBuilder<>& builder, CallInst& call, StringRef name) {
  auto* vector = call.arg_empty() ? nullptr : dyn_cast<FixedVectorType>(call.getArgOperand(0)->getType());
  if (!vector) return nullptr;
  Value* a = call.getArgOperand(0);
  Value* b = call.arg_size() > 1 ? call.getArgOperand(1) : nullptr;
  Type* result = call.getType();
  auto number = [&](double value) { return ConstantFP::get(vector, value); };
  auto minus_product = [&](double from) {
    Value* step = builder.CreateIntrinsic(vector, Intrinsic::fma, {builder.CreateFNeg(a), b, number(from)});
    // Zero times infinity counts as zero.
    Value* is_undefined = builder.CreateFCmpUNO(step, step);
    return builder.CreateSelect(builder.CreateAnd(builder.CreateFCmpORD(a, b), is_undefined), number(from), step);
  };

  if (name == "abs") return builder.CreateBinaryIntrinsic(Intrinsic::abs, a, builder.getFalse());
  if (name == "fabd") return builder.CreateUnaryIntrinsic(Intrinsic::fabs, builder.CreateFSub(a, b));
  if (name == "fcvtzs") return builder.CreateIntrinsic(result, Intrinsic::fptosi_sat, {a});
  if (name == "fcvtzu") return builder.CreateIntrinsic(result, Intrinsic::fptoui_sat, {a});
  // The estimates are exact here, and Newton's steps keep them so.
  if (name == "frecpe") return builder.CreateFDiv(number(1), a);
  if (name == "frsqrte") return builder.CreateFDiv(number(1), builder.CreateUnaryIntrinsic(Intrinsic::sqrt, a));
  if (name == "frecps") return minus_product(2);
  if (name == "frsqrts") return builder.CreateFMul(minus_product(3), number(0.5));
  if (name == "smull" || name == "umull") {
    Value* left = builder.CreateIntCast(a, result, name == "smull");
    return builder.CreateMul(left, builder.CreateIntCast(b, result, name == "smull"));
  }

  if (b && name.consume_back("p")) return combine_pairs(builder, name, a, b, vector->getNumElements());
  if (b) return combine_lanes(builder, name, a, b);
  if (!name.consume_back("v")) return nullptr;
  for (unsigned lanes = vector->getNumElements() / 2; a && lanes != 0; lanes /= 2)
    a = combine_pairs(builder, name, a, a, lanes);
  if (!a) return nullptr;
  Value* total = builder.CreateExtractElement(a, std::uint64_t{0});
  return result->isIntegerTy() ? builder.CreateIntCast(total, result, name.starts_with("s")) : total;
}

}  // namespace

void lower_neon(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (!call) continue;
    IRBuilder<> builder(call);
    const auto* assembly = dyn_cast<InlineAsm>(call->getCalledOperand());
    if (assembly && call->use_empty() && StringRef(assembly->getAsmString()).starts_with("prfm ")) {
      call->eraseFromParent();
    } else if (StringRef name = call->getCalledOperand()->getName(); name.consume_front("llvm.aarch64.neon.")) {
      Value* result = lower_neon_intrinsic(builder, *call, name.split('.').first);
      if (!result) continue;
      call->replaceAllUsesWith(result);
      call->eraseFromParent();
    }
  }
}

}  // namespace lambent::compiler
