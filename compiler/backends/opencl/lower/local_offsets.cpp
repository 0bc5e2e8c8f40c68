#include "backends/opencl/lower/local_offsets.hpp"

#include "backends/opencl/lower/rewriting.hpp"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

constexpr unsigned deepest_sum = 6;
// An index that stays inside local memory is far from 2^31, and so is what remains of it without such a constant. It
// can therefore be computed modulo 2^32, whatever its parts do.
constexpr unsigned most_constant_bits = 24;

struct Sum {
  Value* variable;  // of 32 bits
  std::uint32_t constant = 0;
};

// Leaves unused instructions behind.
Sum split(Builder& builder, Value* value, unsigned depth = 0) {
  auto whole = [&] { return Sum{builder.CreateTrunc(value, builder.getInt32Ty())}; };
  auto part = [&](Value* operand) { return split(builder, operand, depth + 1); };
  Value* first = nullptr;
  Value* second = nullptr;
  const APInt* number = nullptr;
  if (match(value, m_APInt(number))) return {builder.getInt32(0), std::uint32_t(number->trunc(32).getZExtValue())};
  if (depth == deepest_sum) return whole();
  if (match(value, m_CombineOr(m_ZExtOrSExt(m_Value(first)), m_Trunc(m_Value(first))))) {
    const unsigned bits = first->getType()->getIntegerBitWidth();
    return bits == 32 || bits == 64 ? part(first) : whole();
  }
  if (match(value, m_AddLike(m_Value(first), m_Value(second)))) {
    const Sum left = part(first), right = part(second);
    if (left.constant == 0 && right.constant == 0) return whole();
    return {isa<Constant>(second) ? left.variable : builder.CreateAdd(left.variable, right.variable),
            left.constant + right.constant};
  }
  const bool shifts = match(value, m_Shl(m_Value(first), m_APInt(number))) && number->ult(32);
  if (!shifts && !match(value, m_Mul(m_Value(first), m_APInt(number)))) return whole();
  const Sum scaled = part(first);
  if (scaled.constant == 0) return whole();
  const auto factor = std::uint32_t(shifts ? 1U << number->getZExtValue() : number->trunc(32).getZExtValue());
  return {builder.CreateMul(scaled.variable, builder.getInt32(factor)), scaled.constant * factor};
}

Value* separate(Builder& builder, Instruction& instruction) {
  auto* step = dyn_cast<GetElementPtrInst>(&instruction);
  if (!step || step->getAddressSpace() != local_space || !step->isInBounds()) return nullptr;
  SmallVector<Value*> indices(step->indices());
  std::int64_t bytes = 0;
  bool has_changed = false;
  gep_type_iterator level = gep_type_begin(step);
  for (Value*& index : indices) {
    const gep_type_iterator own = level++;
    if (isa<Constant>(index) || !(index->getType()->isIntegerTy(32) || index->getType()->isIntegerTy(64))) continue;
    const Sum sum = split(builder, index);
    const auto constant = std::int32_t(sum.constant);
    if (!isInt<most_constant_bits>(constant)) continue;
    index = builder.CreateSExt(sum.variable, builder.getInt64Ty());
    bytes += constant * std::int64_t(own.getSequentialElementStride(step->getDataLayout()).getFixedValue());
    has_changed = true;
  }
  if (!has_changed) return nullptr;
  Value* start = builder.CreateGEP(step->getSourceElementType(), step->getPointerOperand(), indices);
  return bytes == 0 ? start : builder.CreatePtrAdd(start, builder.getInt64(bytes));
}

}  // namespace

void separate_local_offsets(Function& function) { replace_each(function, separate); }

}  // namespace lambent::compiler::opencl
