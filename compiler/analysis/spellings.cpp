#include "analysis/spellings.hpp"

#include "versions/llvm.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

constexpr unsigned deepest_spelling = 32, most_terms = 32;

enum KeyKind : std::uint64_t { of_identity, of_operation, of_sum };

std::uint64_t word_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

unsigned width_of(const Type* type) { return type->isIntegerTy() ? type->getIntegerBitWidth() : 64; }

}  // namespace

unsigned Spellings::number_of(const Value* value, const Value* advanced) {
  return intern(sum_of(value, advanced, deepest_spelling), value->getType());
}

unsigned Spellings::intern(const std::vector<std::uint64_t>& key) {
  return numbers_.try_emplace(key, numbers_.size()).first->second;
}

unsigned Spellings::intern(const Sum& sum, const Type* type) {
  std::vector<std::uint64_t> key{of_sum, word_of(type)};
  for (const auto& [factors, coefficient] : sum)
    if (std::uint64_t kept = coefficient & maskTrailingOnes<std::uint64_t>(std::min(width_of(type), 64U))) {
      key.insert(key.end(), {kept, factors.size()});
      append_range(key, factors);
    }
  return intern(key);
}

Spellings::Sum Spellings::sum_of(const Value* value, const Value* advanced, unsigned depth) {
  if (auto known = sums_.find({value, advanced}); known != sums_.end()) return known->second;
  std::optional<Sum> sum;
  if (width_of(value->getType()) <= 64) {
    if (const auto* constant = dyn_cast<ConstantInt>(value)) sum = Sum{{{}, constant->getZExtValue()}};
    if (const auto* instruction = dyn_cast<Instruction>(value); instruction && depth > 0)
      sum = multiply_out(*instruction, advanced, depth - 1);
  }
  if (!sum || sum->size() > most_terms) sum = Sum{{{factor_of(value, advanced, depth)}, 1}};
  if (value == advanced) ++(*sum)[{}];
  return sums_[{value, advanced}] = *sum;
}

std::optional<Spellings::Sum> Spellings::multiply_out(const Instruction& instruction, const Value* advanced,
                                                      unsigned depth) {
  using namespace PatternMatch;
  Sum sum;
  auto add = [&](const Value* term, std::uint64_t scale) {
    for (const auto& [factors, coefficient] : sum_of(term, advanced, depth)) sum[factors] += coefficient * scale;
  };
  const APInt* shift = nullptr;
  if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction)) {
    OffsetTerms terms;
    APInt constant(64, 0);
    if (!address->collectOffset(address->getDataLayout(), 64, terms, constant) ||
        any_of(make_first_range(terms), [](const Value* term) { return !term->getType()->isIntegerTy(64); }))
      return std::nullopt;
    sum[{}] = constant.getZExtValue();
    add(address->getPointerOperand(), 1);
    for (const auto& [term, scale] : terms) add(term, scale.getZExtValue());
  } else if (match(&instruction, m_CombineOr(m_AddLike(m_Value(), m_Value()), m_Sub(m_Value(), m_Value())))) {
    add(instruction.getOperand(0), 1);
    add(instruction.getOperand(1), instruction.getOpcode() == Instruction::Sub ? -1 : 1);
  } else if (match(&instruction, m_Shl(m_Value(), m_APInt(shift))) && shift->ult(64)) {
    add(instruction.getOperand(0), 1ULL << shift->getZExtValue());
  } else if (instruction.getOpcode() == Instruction::Mul) {
    Sum right = sum_of(instruction.getOperand(1), advanced, depth);
    for (const auto& [factors, coefficient] : sum_of(instruction.getOperand(0), advanced, depth))
      for (const auto& [others, other_coefficient] : right) {
        if (factors.size() + others.size() > most_terms) return std::nullopt;
        Factors both;
        std::ranges::merge(factors, others, std::back_inserter(both));
        sum[both] += coefficient * other_coefficient;
      }
  } else {
    return std::nullopt;
  }
  return sum;
}

unsigned Spellings::factor_of(const Value* value, const Value* advanced, unsigned depth) {
  if (depth == 0 || !isa<BinaryOperator, CastInst, ICmpInst, SelectInst, MinMaxIntrinsic>(value) ||
      !value->getType()->isIntOrPtrTy())
    return intern({of_identity, word_of(value)});
  const auto& instruction = cast<Instruction>(*value);
  bool is_never_negative = isa<ZExtInst>(instruction) && instruction.hasNonNeg();
  std::vector<std::uint64_t> key{of_operation, word_of(value->getType()),
                                 is_never_negative ? unsigned(Instruction::SExt) : instruction.getOpcode()};
  if (const auto* test = dyn_cast<ICmpInst>(value)) key.push_back(test->getPredicate());
  for (const Value* operand : instruction.operands())
    key.push_back(intern(sum_of(operand, advanced, depth - 1), operand->getType()));
  return intern(key);
}

}  // namespace lambent::compiler
