// Notes, at each access, which array of unsure size it reaches, and where.
#pragma once

#include "captures/array_tags.hpp"

#include <llvm/ADT/DenseSet.h>

namespace lambent::compiler {

// For a flattened kernel with tags. The notes touch no memory that the kernel knows of.
void mark_reaches(llvm::Function& item, ArrayTags& tags);

// Takes out of loops, and from behind tests, those that only repeat another. What led to them may then be dead.
void drop_repeated_reaches(llvm::Function& item);

// Each has three arguments: the array's detail::reached_bytes, the address and the length.
llvm::SmallVector<llvm::CallInst*> reaches_of(llvm::Function& item);

// Empty unless the note is sure to be for one of the kernel's parameters.
std::optional<std::uint64_t> array_mark_of(const llvm::CallInst& reach);

// Turns the notes into code.
void lower_reaches(llvm::Function& item);

// The variables whose addresses go through memory or integers, where no one can tell them from an array's.
llvm::DenseSet<const llvm::AllocaInst*> escaping_variables(llvm::Function& item);

// A value that the dry run cannot have. If anything comes to need it, the run gives up.
llvm::Value* emit_unknown(llvm::IRBuilderBase& builder, llvm::Type* type);
bool is_unknown(const llvm::Instruction& instruction);

}  // namespace lambent::compiler
