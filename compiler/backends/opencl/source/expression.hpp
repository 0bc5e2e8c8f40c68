// Pieces of C, put together with no more parentheses than a reader needs.
#pragma once

#include "backends/opencl/source/c_types.hpp"

#include <llvm/IR/Constants.h>

namespace lambent::compiler::opencl {

enum class Precedence {
  choice,
  either,
  both,
  bit_or,
  bit_xor,
  bit_and,
  equality,
  order,
  shift,
  sum,
  product,
  unary,
  primary
};

// Its value is always within the range of its type, even where C has promoted it to int.
struct Expression {
  std::string text;
  CType type;
  Precedence precedence = Precedence::primary;
  // For `left operation right`, which an assignment may shorten.
  std::string left = {};
  std::string operation = {};
  std::string right = {};
};

Expression infix(const Expression& left, llvm::StringRef operation, const Expression& right, const CType& type);
Expression prefix(llvm::StringRef operation, const Expression& operand, const CType& type);
Expression subscript(const Expression& pointer, const Expression& index);
Expression call(llvm::StringRef function, llvm::ArrayRef<Expression> arguments, const CType& type);
Expression choice(const Expression& condition, const Expression& if_true, const Expression& if_false);
Expression cast_to(const CType& type, const Expression& operand);
// Casts only if the type differs.
Expression convert_to(const CType& type, const Expression& operand);

// A literal of exactly this type.
Expression literal(const llvm::APInt& value, const CType& type, bool prefer_hex = false);
// A literal to stand beside an operand of this type, to which C will convert it.
Expression bare_literal(const llvm::APInt& value, const CType& type, bool prefer_hex = false);
// Has the same bits when read back, in any locale.
Expression literal(const llvm::ConstantFP& value);

// As in `x = y`, `x += y` or `++x`.
std::string assignment(const std::string& target, const Expression& value);

}  // namespace lambent::compiler::opencl
