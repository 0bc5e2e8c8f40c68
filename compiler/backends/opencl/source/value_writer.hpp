#pragma once

#include "backends/opencl/lower/aliasing.hpp"
#include "backends/opencl/source/expression.hpp"
#include "backends/opencl/source/helpers.hpp"
#include "backends/opencl/source/variables.hpp"

#include <llvm/IR/Instructions.h>

namespace lambent::compiler::opencl {

// Writes the values of a lowered function as C expressions. value_writer.cpp has the arithmetic, conditions.cpp the
// truth values, and addresses.cpp the pointers and memory.
class ValueWriter {
 public:
  ValueWriter(const CTypes& types, const Folded& folded, const Variables& variables, const Accesses& punned,
              Helpers& helpers)
      : types_(types), folded_(folded), variables_(variables), punned_(punned), helpers_(helpers) {}

  // A value where it is used: its variable, a literal, or its folded definition.
  Expression use(const llvm::Value* value);
  // A value that is to be assigned to something of `type`, to which C converts numbers by itself.
  Expression use_for(const CType& type, const llvm::Value* value);
  Expression condition(const llvm::Value* value, bool negated);
  // What `instruction` computes or does, as a statement without its semicolon.
  std::string statement(const llvm::Instruction& instruction);

  bool is_folded(const llvm::Value* value) const { return folded_.contains(value); }
  const std::string& variable(const llvm::Value* value) const { return variables_.names.find(value)->second; }
  CType type_of(const llvm::Value* value) const { return types_.of(value); }

 private:
  struct Address;

  Expression define(const llvm::Instruction& instruction);
  Expression use_as(const CType& type, const llvm::Value* value);
  Expression use_beside(const CType& type, const llvm::Value* value, bool prefer_hex = false);
  CType operand_type(const llvm::Instruction& instruction, const llvm::Value* operand) const;
  Expression integer_arithmetic(const llvm::BinaryOperator& instruction);
  Expression conversion(const llvm::CastInst& instruction);
  Expression selection(const llvm::SelectInst& instruction);
  Expression builtin_call(const llvm::CallInst& instruction);

  std::optional<Expression> logic(const llvm::Instruction& instruction, bool negated);
  Expression integer_comparison(const llvm::ICmpInst& comparison, bool negated);
  Expression real_comparison(const llvm::FCmpInst& comparison, bool negated);

  Address address(const llvm::Value* pointer, bool is_being_defined = false);
  Expression index(const Address& address, std::int64_t unit);
  Expression offset_pointer(const Address& address, const CType& type);
  Expression element(const llvm::Value* pointer, llvm::Type* number);
  Expression pointer_to_element(const llvm::Value* pointer, llvm::Type* number);
  Expression accessed(const llvm::Instruction& access, bool is_volatile);
  Expression define_pointer(const llvm::GetElementPtrInst& instruction);
  Expression load(const llvm::LoadInst& instruction);
  std::string store(const llvm::StoreInst& instruction);

  const CTypes& types_;
  const Folded& folded_;
  const Variables& variables_;
  const Accesses& punned_;
  Helpers& helpers_;
};

}  // namespace lambent::compiler::opencl
