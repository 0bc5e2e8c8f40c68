#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Function.h>

#include <optional>
#include <string>

namespace lambent::compiler::opencl {

// A number, or a pointer to numbers.
struct CType {
  llvm::Type* number = nullptr;
  bool is_signed = true;          // always, unless `number` is an integer of 8 bits or more
  std::optional<unsigned> space;  // for a pointer
  bool is_const = false;

  static CType of(llvm::Type* number, bool is_signed);
  CType pointing_to(const CType& element) const { return {element.number, element.is_signed, space, is_const}; }
  CType element() const { return of(number, is_signed); }
  unsigned element_size() const { return number->getPrimitiveSizeInBits() / 8; }
  std::string name() const;
  bool operator==(const CType&) const = default;
};

// Whether `instruction` must be computed on signed operands, on unsigned ones, or can be on either.
std::optional<bool> required_signedness(const llvm::Instruction& instruction);

// LLVM's integers have no sign and its pointers no element type. This picks both for each value, so that values which
// meet agree and few casts are needed. Any choice gives the same results.
class CTypes {
 public:
  // `written` are the pointer parameters that must not be const.
  CTypes(const llvm::Function& function, llvm::ArrayRef<const llvm::Value*> written);

  CType of(const llvm::Value* value) const;

 private:
  llvm::DenseMap<const llvm::Value*, CType> types_;
};

}  // namespace lambent::compiler::opencl
