#include "extract/standard_library.hpp"

#include "extract/faults.hpp"
#include "ir/embedded.hpp"
#include "ir/target.hpp"
#include "versions/llvm.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

LAMBENT_EMBED(lambent_x86_library, LAMBENT_LIBRARY_FOLDER "/x86_64.bc")
LAMBENT_EMBED(lambent_arm_library, LAMBENT_LIBRARY_FOLDER "/aarch64.bc")

namespace lambent::compiler {
namespace {

using namespace llvm;

struct ShallowRecursion {
  StringLiteral prefix;  // of the function's symbol
  unsigned depth;
};

constexpr ShallowRecursion shallow_recursions[] = {
    // Each level adds one draw, so this serves generators of 16 bits or more.
    {"_ZNSt24uniform_int_distributionI", 3},
    // These reflect a negative argument.
    {"_ZNSt8__detail11__expint_EiI", 1},
    {"_ZNSt8__detail19__riemann_zeta_globI", 1},
};

Value* call_library(IRBuilder<>& builder, StringRef name, Type* result, ArrayRef<Value*> arguments) {
  auto types = map_to_vector(arguments, [](Value* argument) { return argument->getType(); });
  FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      (name + (types[0]->isFloatTy() ? "f" : "")).str(), FunctionType::get(result, types, false));
  return builder.CreateCall(callee, arguments);
}

Value* pair_like(IRBuilder<>& builder, const CallInst& call, Value* first, Value* second) {
  return builder.CreateInsertValue(builder.CreateInsertValue(PoisonValue::get(call.getType()), first, 0), second, 1);
}

// For the functions that give their second result through a pointer.
Value* call_for_two(IRBuilder<>& builder, StringRef name, CallInst& call) {
  Value* x = call.getArgOperand(0);
  Type* type = call.getType()->getStructElementType(1);
  Value* second = IRBuilder<>(&call.getFunction()->getEntryBlock().front()).CreateAlloca(type);
  Value* first = call_library(builder, name, x->getType(), {x, second});
  return pair_like(builder, call, first, builder.CreateLoad(type, second));
}

Value* substitute(IntrinsicInst& call) {
  if (call.arg_empty()) return nullptr;
  Value* x = call.getArgOperand(0);
  if (!x->getType()->isFloatTy() && !x->getType()->isDoubleTy()) return nullptr;
  IRBuilder<> builder(&call);
  switch (call.getIntrinsicID()) {
    case Intrinsic::lround:
    case Intrinsic::llround: return call_library(builder, "lround", call.getType(), x);
    case Intrinsic::lrint:
    case Intrinsic::llrint: return call_library(builder, "lrint", call.getType(), x);
    case Intrinsic::frexp: return call_for_two(builder, "frexp", call);
    default: break;
  }
  if (call.getIntrinsicID() == intrinsic_named("modf")) return call_for_two(builder, "modf", call);
  if (call.getIntrinsicID() != intrinsic_named("sincos")) return nullptr;
  Value* sine = builder.CreateUnaryIntrinsic(Intrinsic::sin, x, &call);
  return pair_like(builder, call, sine, builder.CreateUnaryIntrinsic(Intrinsic::cos, x, &call));
}

// GPUs convert at most 64 bits to or from floating point, so wider integers go in halves.
Value* substitute(CastInst& conversion) {
  IRBuilder<> builder(&conversion);
  Value* x = conversion.getOperand(0);
  Type* half = builder.getInt64Ty();
  Type* whole = builder.getInt128Ty();
  bool is_signed = isa<SIToFPInst, FPToSIInst>(conversion);
  auto is_wide = [](Type* type) {
    return type->isIntegerTy() && type->getIntegerBitWidth() > 64 && type->getIntegerBitWidth() <= 128;
  };
  auto is_real = [](Type* type) { return type->isFloatTy() || type->isDoubleTy(); };

  if (isa<SIToFPInst, UIToFPInst>(conversion) && is_wide(x->getType()) && is_real(conversion.getType())) {
    x = builder.CreateIntCast(x, whole, is_signed);
    Value* is_negative = is_signed ? builder.CreateIsNeg(x) : builder.getFalse();
    Value* magnitude = builder.CreateSelect(is_negative, builder.CreateNeg(x), x);
    Value* sign = builder.CreateSelect(is_negative, ConstantFP::get(conversion.getType(), -1),
                                       ConstantFP::get(conversion.getType(), 1));
    return call_library(
        builder, "lambent_from_halves", conversion.getType(),
        {sign, builder.CreateTrunc(builder.CreateLShr(magnitude, 64), half), builder.CreateTrunc(magnitude, half)});
  }
  if (isa<FPToSIInst, FPToUIInst>(conversion) && is_real(x->getType()) && is_wide(conversion.getType())) {
    Value* high = builder.CreateZExt(call_library(builder, "lambent_high_half", half, x), whole);
    Value* magnitude = builder.CreateOr(builder.CreateShl(high, 64),
                                        builder.CreateZExt(call_library(builder, "lambent_low_half", half, x), whole));
    Value* is_negative = builder.CreateFCmpOLT(x, ConstantFP::getZero(x->getType()));
    return builder.CreateTrunc(builder.CreateSelect(is_negative, builder.CreateNeg(magnitude), magnitude),
                               conversion.getType());
  }
  return nullptr;
}

SmallVector<CallInst*> calls_of(const Function& callee, Function& caller) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(caller))
    if (auto* call = dyn_cast<CallInst>(&instruction); call && call->getCalledFunction() == &callee)
      calls.push_back(call);
  return calls;
}

}  // namespace

std::unique_ptr<Module> load_standard_library(const Module& host) {
  return cantFail(
      getLazyBitcodeModule(is_for_arm(host) ? lambent_arm_library() : lambent_x86_library(), host.getContext()));
}

void substitute_standard_library(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    Value* result = nullptr;
    if (auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction)) result = substitute(*intrinsic);
    if (auto* conversion = dyn_cast<CastInst>(&instruction)) result = substitute(*conversion);
    if (!result) continue;
    instruction.replaceAllUsesWith(result);
    instruction.eraseFromParent();
  }

  // With no depth left, introsort goes straight to heapsort.
  if (function.getName().starts_with("_ZSt16__introsort_loopI") ||
      function.getName().starts_with("_ZNSt3__111__introsortI")) {
    auto depth = find_if(function.args(), [](Argument& argument) { return argument.getName().starts_with("__depth"); });
    if (depth == function.arg_end()) return;
    depth->replaceAllUsesWith(Constant::getNullValue(depth->getType()));
    for (CallInst* recursion : calls_of(function, function)) changeToUnreachable(recursion);
  }
}

bool unroll_standard_recursion(Function& function) {
  const auto* known = find_if(
      shallow_recursions, [&](const ShallowRecursion& each) { return function.getName().starts_with(each.prefix); });
  if (known == std::end(shallow_recursions) || calls_of(function, function).empty()) return false;
  ValueToValueMapTy values;
  Function* level = CloneFunction(&function, values);
  for (unsigned depth = 0; depth < known->depth; ++depth) {
    for (CallInst* call : calls_of(function, function)) {
      call->setCalledFunction(level);
      InlineFunctionInfo info;
      InlineFunction(*call, info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
    }
  }
  level->eraseFromParent();
  for (CallInst* call : calls_of(function, function)) {
    IRBuilder<> builder(call);
    emit_fault(builder, "recursed more deeply in " + short_name(function.getName()) + " than a kernel can");
    changeToUnreachable(call);
  }
  return true;
}

}  // namespace lambent::compiler
