#include "extract/x86.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

#include <cmath>

namespace lambent::compiler {
namespace {

using namespace llvm;

unsigned lanes_of(const Value* vector) { return cast<FixedVectorType>(vector->getType())->getNumElements(); }

// x86 gives the second operand when either is NaN.
Value* extreme(IRBuilder<>& builder, bool is_max, Value* a, Value* b) {
  return builder.CreateSelect(is_max ? builder.CreateFCmpOGT(a, b) : builder.CreateFCmpOLT(a, b), a, b);
}

Value* as_integers(IRBuilder<>& builder, Value* vector) {
  return builder.CreateBitCast(vector, VectorType::getInteger(cast<VectorType>(vector->getType())));
}

// Pads `vector` with zeros to the length of `type`.
Value* padded(IRBuilder<>& builder, Value* vector, Type* type) {
  if (vector->getType() == type) return vector;
  return builder.CreateShuffleVector(vector, Constant::getNullValue(vector->getType()),
                                     createSequentialMask(0, cast<FixedVectorType>(type)->getNumElements(), 0));
}

Value* convert_to_integers(IRBuilder<>& builder, Value* numbers, Type* result) {
  Type* type = numbers->getType()->getWithNewType(result->getScalarType());
  unsigned bits = type->getScalarSizeInBits();
  Value* magnitude = builder.CreateUnaryIntrinsic(Intrinsic::fabs, numbers);
  Value* fits = builder.CreateFCmpOLT(magnitude, ConstantFP::get(numbers->getType(), std::ldexp(1.0, int(bits) - 1)));
  Constant* indefinite = ConstantInt::get(type, APInt::getSignedMinValue(bits));
  return padded(builder, builder.CreateSelect(fits, builder.CreateFPToSI(numbers, type), indefinite), result);
}

Value* horizontal_add(IRBuilder<>& builder, Value* a, Value* b) {
  int lanes = int(lanes_of(a));
  int group = 128 / int(a->getType()->getScalarSizeInBits());
  SmallVector<int> even;
  for (int first = 0; first < lanes; first += group)
    for (int source : {first, first + lanes})
      for (int lane = 0; lane < group; lane += 2) even.push_back(source + lane);
  SmallVector<int> odd = map_to_vector(even, [](int lane) { return lane + 1; });
  Value* left = builder.CreateShuffleVector(a, b, even);
  Value* right = builder.CreateShuffleVector(a, b, odd);
  return a->getType()->isFPOrFPVectorTy() ? builder.CreateFAdd(left, right) : builder.CreateAdd(left, right);
}

Value* shift(IRBuilder<>& builder, Instruction::BinaryOps operation, Value* vector, Value* count) {
  Type* element = vector->getType()->getScalarType();
  unsigned bits = element->getIntegerBitWidth();
  Value* limited = builder.CreateBinaryIntrinsic(Intrinsic::umin, count, builder.getInt32(bits - 1));
  Value* shifted = builder.CreateBinOp(
      operation, vector, builder.CreateVectorSplat(lanes_of(vector), builder.CreateZExtOrTrunc(limited, element)));
  if (operation == Instruction::AShr) return shifted;
  return builder.CreateSelect(builder.CreateICmpEQ(count, limited), shifted, Constant::getNullValue(vector->getType()));
}

Value* round_by_mode(IRBuilder<>& builder, Value* vector, const Value* mode) {
  constexpr Intrinsic::ID modes[] = {Intrinsic::rint, Intrinsic::floor, Intrinsic::ceil, Intrinsic::trunc};
  std::uint64_t bits = cast<ConstantInt>(mode)->getZExtValue();
  return builder.CreateUnaryIntrinsic(bits & 4 ? Intrinsic::rint : modes[bits & 3], vector);
}

// `name` is what follows the instruction set in llvm.x86.sse2.min.pd.
Value* lower_intrinsic(IRBuilder<>& builder, CallInst& call, StringRef name) {
  if (call.arg_empty() || !call.getArgOperand(0)->getType()->isVectorTy()) return nullptr;
  auto [operation, variant] = name.split('.');
  Value* a = call.getArgOperand(0);
  Value* b = call.arg_size() > 1 ? call.getArgOperand(1) : nullptr;
  bool is_scalar = variant == "ss" || variant == "sd";
  // The scalar forms change lane 0 and keep the other lanes of the first operand.
  auto finish = [&](Value* all) {
    return is_scalar ? builder.CreateInsertElement(a, builder.CreateExtractElement(all, 0UL), 0UL) : all;
  };
  auto reciprocal = [&](Value* x) { return builder.CreateFDiv(ConstantFP::get(x->getType(), 1), x); };
  auto nearest = [&](Value* x) { return builder.CreateUnaryIntrinsic(Intrinsic::rint, x); };

  if (operation == "min" || operation == "max") return finish(extreme(builder, operation == "max", a, b));
  if (operation == "rcp") return finish(reciprocal(a));
  if (operation == "rsqrt") return finish(reciprocal(builder.CreateUnaryIntrinsic(Intrinsic::sqrt, a)));
  if (operation == "round")
    return is_scalar ? finish(round_by_mode(builder, b, call.getArgOperand(2))) : round_by_mode(builder, a, b);
  if (operation == "hadd" || operation == "phadd")
    return variant.starts_with("sw") ? nullptr : horizontal_add(builder, a, b);
  if (operation == "pslli") return shift(builder, Instruction::Shl, a, b);
  if (operation == "psrli") return shift(builder, Instruction::LShr, a, b);
  if (operation == "psrai") return shift(builder, Instruction::AShr, a, b);
  if (operation == "movmsk" || operation == "pmovmskb") {
    Value* signs = builder.CreateIsNeg(as_integers(builder, a));
    return builder.CreateZExt(builder.CreateBitCast(signs, builder.getIntNTy(lanes_of(a))), call.getType());
  }
  if (operation.starts_with("blendv") || operation == "pblendvb")
    return builder.CreateSelect(builder.CreateIsNeg(as_integers(builder, call.getArgOperand(2))), b, a);

  // cvttps2dq in SSE is cvtt.ps2dq.256 in AVX.
  if (!name.consume_front("cvt")) return nullptr;
  bool truncates = name.consume_front("t");
  name.consume_front(".");
  if (name.starts_with("pd2ps"))
    return padded(builder, builder.CreateFPTrunc(a, a->getType()->getWithNewType(builder.getFloatTy())),
                  call.getType());
  if (name.starts_with("ss2si") || name.starts_with("sd2si"))
    a = builder.CreateExtractElement(a, 0UL);
  else if (!name.starts_with("ps2dq") && !name.starts_with("pd2dq"))
    return nullptr;
  return convert_to_integers(builder, truncates ? a : nearest(a), call.getType());
}

Value* lower_assembly(IRBuilder<>& builder, CallInst& call, const InlineAsm& assembly) {
  StringRef text = StringRef(assembly.getAsmString()).trim();
  StringRef constraints = assembly.getConstraintString();
  auto argument = [&](unsigned position) { return call.getArgOperand(position); };

  // Comments, and barriers against the optimiser, which hand back their operand or leave it in memory.
  if (text.empty() || (text.starts_with("#") && !text.contains('\n'))) {
    if (call.getType()->isVoidTy()) return PoisonValue::get(call.getType());
    return call.arg_size() == 1 && argument(0)->getType() == call.getType() ? argument(0) : nullptr;
  }
  // Operands are numbered from the output, and one that is tied to the output comes last.
  auto is = [&](StringRef mnemonic, StringRef operands, StringRef expected_constraints) {
    auto [written, rest] = text.split(' ');
    return (written == (mnemonic + "ps").str() || written == (mnemonic + "pd").str()) && rest == operands &&
           constraints.starts_with((expected_constraints + ",~").str());
  };
  for (StringRef name : {"min", "max"})
    if (is(name, "$1, $0", "=x,x,0") || is(("v" + name).str(), "$1, $2, $0", "=x,x,x"))
      return extreme(builder, name == "max", argument(1), argument(0));
  if (is("vfmadd231", "$1, $2, $0", "=x,x,x,0"))
    return builder.CreateIntrinsic(call.getType(), Intrinsic::fma, {argument(0), argument(1), argument(2)});

  if ((text == "mulq $2" || text == "mull $2") && constraints.starts_with("={ax},={dx},r,0,~")) {
    Type* half = argument(0)->getType();
    Type* whole = half->getExtendedType();
    Value* product = builder.CreateMul(builder.CreateZExt(argument(0), whole), builder.CreateZExt(argument(1), whole));
    Value* high = builder.CreateTrunc(builder.CreateLShr(product, half->getIntegerBitWidth()), half);
    Value* pair = builder.CreateInsertValue(PoisonValue::get(call.getType()), builder.CreateTrunc(product, half), 0);
    return builder.CreateInsertValue(pair, high, 1);
  }
  return nullptr;
}

}  // namespace

void lower_x86(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (!call) continue;
    IRBuilder<> builder(call);
    Value* result = nullptr;
    if (const auto* assembly = dyn_cast<InlineAsm>(call->getCalledOperand()))
      result = lower_assembly(builder, *call, *assembly);
    else if (StringRef name = call->getCalledOperand()->getName(); name.consume_front("llvm.x86."))
      result = lower_intrinsic(builder, *call, name.split('.').second);
    if (!result) continue;
    if (!call->use_empty()) call->replaceAllUsesWith(result);
    call->eraseFromParent();
  }
}

}  // namespace lambent::compiler
