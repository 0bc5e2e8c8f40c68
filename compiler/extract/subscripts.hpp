// Subscripts whose bounds only the source knows: a row of a C array, an array inside a struct, a part of a span. Each
// is marked with a call of lambent_subscript before the optimiser can blur it.
#pragma once

#include "ir/access.hpp"

#include <llvm/IR/Instructions.h>

namespace lambent::compiler {

struct Subscript {
  llvm::CallInst& call;

  llvm::Value* element() const { return call.getArgOperand(0); }
  llvm::Value* index() const { return call.getArgOperand(1); }
  llvm::Value* size() const { return call.getArgOperand(2); }
  int dimension() const { return int(llvm::cast<llvm::ConstantInt>(call.getArgOperand(3))->getSExtValue()); }

  // A C array or a std::array, and not a span or a buffer.
  bool is_of_array() const;
  // Empty unless the array is a member of a captured object.
  llvm::StringRef member_name() const;
  void set_member_name(llvm::StringRef name) const;
  // What leads from the start of a variable to the array, such as `[].history`.
  std::string path() const;
  // One access to the element itself. Without any, it may be the array's end.
  std::optional<Access> access() const;
};

// For a pointer that only marked subscripts and constant steps lead to: where they start, and how far they can go.
std::optional<std::pair<llvm::Value*, std::int64_t>> furthest_reach(llvm::Value& pointer,
                                                                    const llvm::DataLayout& layout);

// On a freshly imported function. Lambent's own containers mark theirs in the headers.
void mark_subscripts(llvm::Function& function);

// Removes the marks that inlining has shown to be in bounds, since they keep variables out of registers. Returns
// whether it found any.
bool drop_safe_subscripts(llvm::Function& function);

}  // namespace lambent::compiler
