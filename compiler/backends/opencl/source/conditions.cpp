// Truth values. Each can be written negated, so that an `if` may take either branch first without a `!(...)`.
#include "backends/opencl/source/value_writer.hpp"

#include <llvm/IR/PatternMatch.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

StringRef comparison_symbol(CmpInst::Predicate predicate) {
  return StringSwitch<StringRef>(CmpInst::getPredicateName(predicate).take_back(2))
      .Case("eq", "==")
      .Case("ne", "!=")
      .Case("lt", "<")
      .Case("le", "<=")
      .Case("gt", ">")
      .Default(">=");
}

}  // namespace

Expression ValueWriter::condition(const Value* value, bool negated) {
  if (is_folded(value))
    if (std::optional<Expression> truth = logic(*cast<Instruction>(value), negated)) return *truth;
  Expression truth = use(value);
  return negated ? prefix("!", truth, truth.type) : truth;
}

std::optional<Expression> ValueWriter::logic(const Instruction& instruction, bool negated) {
  if (!instruction.getType()->isIntegerTy(1)) return std::nullopt;
  if (const auto* comparison = dyn_cast<ICmpInst>(&instruction)) return integer_comparison(*comparison, negated);
  if (const auto* comparison = dyn_cast<FCmpInst>(&instruction)) return real_comparison(*comparison, negated);

  CType type = types_.of(&instruction);
  const Value* left = nullptr;
  const Value* right = nullptr;
  if (match(&instruction, m_Not(m_Value(left)))) return condition(left, !negated);
  if (match(&instruction, m_Xor(m_Value(left), m_Value(right))))
    return infix(use(left), negated ? "==" : "!=", use(right), type);
  if (match(&instruction, m_Trunc(m_Value(left))))
    return infix(infix(use(left), "&", {"1", type}, type), negated ? "==" : "!=", {"0", type}, type);
  bool is_and = match(&instruction, m_LogicalAnd(m_Value(left), m_Value(right)));
  if (!is_and && !match(&instruction, m_LogicalOr(m_Value(left), m_Value(right)))) return std::nullopt;
  return infix(condition(left, negated), is_and != negated ? "&&" : "||", condition(right, negated), type);
}

Expression ValueWriter::integer_comparison(const ICmpInst& comparison, bool negated) {
  const Value* left = comparison.getOperand(0);
  const Value* right = comparison.getOperand(1);
  CType type = operand_type(comparison, isa<Constant>(left) ? right : left);
  return infix(use_as(type, left),
               comparison_symbol(negated ? comparison.getInversePredicate() : comparison.getPredicate()),
               use_beside(type, right), types_.of(&comparison));
}

Expression ValueWriter::real_comparison(const FCmpInst& comparison, bool negated) {
  CType type = types_.of(&comparison);
  CmpInst::Predicate predicate = negated ? comparison.getInversePredicate() : comparison.getPredicate();
  if (predicate == FCmpInst::FCMP_TRUE || predicate == FCmpInst::FCMP_FALSE)
    return literal(APInt(1, predicate == FCmpInst::FCMP_TRUE), type);
  // C's comparisons are all false for NaN, but for `!=`.
  bool is_inverse =
      predicate == FCmpInst::FCMP_ORD ||
      (FCmpInst::isUnordered(predicate) && predicate != FCmpInst::FCMP_UNE && predicate != FCmpInst::FCMP_UNO);
  if (is_inverse) return prefix("!", real_comparison(comparison, !negated), type);

  Expression left = use(comparison.getOperand(0));
  Expression right = use(comparison.getOperand(1));
  if (predicate == FCmpInst::FCMP_ONE) return call("islessgreater", {left, right}, type);
  if (predicate != FCmpInst::FCMP_UNO) return infix(left, comparison_symbol(predicate), right, type);
  return match(comparison.getOperand(1), m_NonNaN()) ? call("isnan", left, type)
                                                     : call("isunordered", {left, right}, type);
}

}  // namespace lambent::compiler::opencl
