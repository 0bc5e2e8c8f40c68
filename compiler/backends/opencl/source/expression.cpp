#include "backends/opencl/source/expression.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <charconv>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

Precedence precedence_of(StringRef operation) {
  return StringSwitch<Precedence>(operation)
      .Case("||", Precedence::either)
      .Case("&&", Precedence::both)
      .Case("|", Precedence::bit_or)
      .Case("^", Precedence::bit_xor)
      .Case("&", Precedence::bit_and)
      .Cases("==", "!=", Precedence::equality)
      .Cases("<", "<=", ">", ">=", Precedence::order)
      .Cases("<<", ">>", Precedence::shift)
      .Cases("+", "-", Precedence::sum)
      .Default(Precedence::product);
}

// The weakest operator that may stand bare inside another. It is stricter than C where few people recall the rule.
Precedence weakest_inside(Precedence outer) {
  switch (outer) {
    case Precedence::either:
    case Precedence::both: return Precedence::equality;
    case Precedence::equality:
    case Precedence::order: return Precedence::sum;
    case Precedence::sum: return Precedence::product;
    default: return Precedence::unary;
  }
}

std::string text_within(const Expression& operand, Precedence weakest) {
  return operand.precedence >= weakest ? operand.text : "(" + operand.text + ")";
}

Expression number(std::string text, const CType& type) {
  Precedence precedence = text[0] == '-' ? Precedence::unary : Precedence::primary;
  return {std::move(text), type, precedence};
}

std::string digits_of(const APInt& value, bool is_signed, bool prefer_hex) {
  bool hex = !(is_signed && value.isNegative()) && (prefer_hex ? value.ugt(9) : value.getActiveBits() > 48);
  return hex ? "0x" + utohexstr(value.getZExtValue(), /*LowerCase=*/true) : toString(value, 10, is_signed);
}

}  // namespace

Expression infix(const Expression& left, StringRef operation, const Expression& right, const CType& type) {
  Precedence precedence = precedence_of(operation);
  bool chains =
      precedence != Precedence::equality && precedence != Precedence::order && precedence != Precedence::shift;
  bool associates = precedence < Precedence::equality;
  auto side = [&](const Expression& operand, bool may_repeat) {
    return may_repeat && operand.precedence == precedence ? operand.text
                                                          : text_within(operand, weakest_inside(precedence));
  };
  std::string text = side(left, chains) + " " + operation.str() + " " + side(right, associates);
  bool is_arithmetic =
      precedence > Precedence::both && precedence != Precedence::equality && precedence != Precedence::order;
  if (!is_arithmetic) return {text, type, precedence};
  return {text, type, precedence, left.text, operation.str(), right.text};
}

Expression prefix(StringRef operation, const Expression& operand, const CType& type) {
  bool would_join = operation == "-" && operand.text[0] == '-';
  return {operation.str() + text_within(operand, would_join ? Precedence::primary : Precedence::unary), type,
          Precedence::unary};
}

Expression subscript(const Expression& pointer, const Expression& index) {
  return {text_within(pointer, Precedence::primary) + "[" + index.text + "]", pointer.type.element()};
}

Expression call(StringRef function, ArrayRef<Expression> arguments, const CType& type) {
  auto texts = map_range(arguments, [](const Expression& argument) -> const std::string& { return argument.text; });
  return {function.str() + "(" + join(texts, ", ") + ")", type};
}

Expression choice(const Expression& condition, const Expression& if_true, const Expression& if_false) {
  return {text_within(condition, Precedence::either) + " ? " + text_within(if_true, Precedence::either) + " : " +
              if_false.text,
          if_true.type, Precedence::choice};
}

Expression cast_to(const CType& type, const Expression& operand) {
  return prefix("(" + type.name() + ")", operand, type);
}

Expression convert_to(const CType& type, const Expression& operand) {
  return operand.type == type ? operand : cast_to(type, operand);
}

Expression literal(const APInt& value, const CType& type, bool prefer_hex) {
  unsigned width = value.getBitWidth();
  if (width == 1) return {value.isOne() ? "true" : "false", type};
  if (width >= 32 && type.is_signed && value.isMinSignedValue()) return {width == 32 ? "INT_MIN" : "LONG_MIN", type};
  std::string digits = digits_of(value, type.is_signed, prefer_hex);
  if (width < 32) return cast_to(type, number(digits, type));
  return number(digits + (width == 64 ? (type.is_signed ? "L" : "UL") : (type.is_signed ? "" : "u")), type);
}

Expression bare_literal(const APInt& value, const CType& type, bool prefer_hex) {
  bool fits_int = type.is_signed ? value.isSignedIntN(31) : value.isIntN(31);
  if (!fits_int || value.getBitWidth() == 1) return literal(value, type, prefer_hex);
  return number(digits_of(value, type.is_signed, prefer_hex), type);
}

Expression literal(const ConstantFP& value) {
  CType type = CType::of(value.getType(), true);
  bool is_float = value.getType()->isFloatTy();
  const APFloat& real = value.getValue();
  if (real.isNaN() || real.isDenormal()) {
    APInt bits = real.bitcastToAPInt();
    CType bits_type = CType::of(IntegerType::get(value.getContext(), bits.getBitWidth()), false);
    return call("as_" + type.name(), literal(bits, bits_type, true), type);
  }
  if (real.isInfinity()) {
    Expression infinity = number(real.isNegative() ? "-INFINITY" : "INFINITY", type);
    return is_float ? infinity : cast_to(type, infinity);
  }
  char buffer[32];
  std::string text(buffer, is_float ? std::to_chars(buffer, std::end(buffer), real.convertToFloat()).ptr
                                    : std::to_chars(buffer, std::end(buffer), real.convertToDouble()).ptr);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return number(is_float ? text + "f" : text, type);
}

std::string assignment(const std::string& target, const Expression& value) {
  StringRef operation = value.operation;
  bool commutes = !value.type.space && is_contained({"+", "*", "&", "|", "^"}, operation);
  if (value.left != target && !(commutes && value.right == target)) return target + " = " + value.text;
  const std::string& other = value.left == target ? value.right : value.left;
  if (other == "1" && (operation == "+" || operation == "-")) return value.operation + value.operation + target;
  return target + " " + value.operation + "= " + other;
}

}  // namespace lambent::compiler::opencl
