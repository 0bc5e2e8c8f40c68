// What the lowering passes share.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lambent::compiler::opencl {

using Builder = llvm::IRBuilder<>;

enum AddressSpace : unsigned { private_space = 0, global_space = 1, local_space = 3 };

// The qualifier of a pointer's target, with a space after it. From OpenCL C 2.0 on, `private` is not the default.
inline const char* qualifier_of(unsigned space) {
  return space == global_space ? "global " : space == local_space ? "local " : "private ";
}

// Whether `type` is an integer for which OpenCL C has no type.
bool is_odd_integer(const llvm::Type* type);

// Offers each instruction to `rewrite`, with a builder in front of it. A result other than null replaces the
// instruction; for an instruction without a value, any such result deletes it. Returns whether anything changed.
bool replace_each(llvm::Function& function, llvm::function_ref<llvm::Value*(Builder&, llvm::Instruction&)> rewrite);

// The operand through which a load, a store or an atomic operation reaches memory; null for other instructions.
llvm::Use* address_of(llvm::Instruction& instruction);

// A load or a store like `original`, of a part of its bytes.
llvm::Value* load_part(Builder& builder, llvm::LoadInst& original, llvm::Type* type, std::uint64_t offset);
llvm::Value* store_part(Builder& builder, llvm::StoreInst& original, llvm::Value* part, std::uint64_t offset);

llvm::Value* offset_by(Builder& builder, llvm::Value* pointer, std::uint64_t bytes);
llvm::Value* make_pair(Builder& builder, llvm::Type* type, llvm::Value* first, llvm::Value* second);

}  // namespace lambent::compiler::opencl
