// Memory that a work-group shares. In a kernel's module it is the globals that are not constant.
#pragma once

#include "ir/kernel.hpp"

namespace lambent::compiler {

llvm::GlobalVariable& add_local(llvm::Module& module, std::uint64_t bytes, llvm::Align alignment,
                                const llvm::Twine& name);
bool is_local(const llvm::Value& value);

// The one local whose size is known only at the launch: see detail::group_needs.
llvm::GlobalVariable& dynamic_local(llvm::Module& module);
bool is_dynamic_local(const llvm::Value& value);

// Gives each call of item::local, now that all are inlined, a variable of its own, and group operations their place in
// the dynamic local. Returns the most bytes that one of those needs for a sub-group.
std::uint64_t allocate_locals(llvm::Function& entry);

// The local that an item::local in a loop gives out anew after this barrier, if any.
llvm::GlobalVariable* local_renewed_at(const llvm::Instruction& barrier);

// Lays the static locals out one after another. Returns their total size.
std::uint64_t lay_out_locals(llvm::Module& module,
                             llvm::function_ref<void(llvm::GlobalVariable&, std::uint64_t offset)> place = nullptr);

// Removes a barrier that follows another with no access to shared memory between them.
void remove_redundant_barriers(llvm::Function& item);

}  // namespace lambent::compiler
