// Faults: `assert`, `throw` and the standard library's checks. A kernel has no exceptions; the item records where it
// failed and stops.
#pragma once

#include "ir/diagnostics.hpp"
#include "ir/kernel.hpp"

#include <llvm/IR/IRBuilder.h>

namespace lambent::compiler {

// Until they are lowered, faults are calls of marker functions that do not return.
llvm::CallInst* emit_fault(llvm::IRBuilderBase& builder, const llvm::Twine& what);
bool is_fault(const llvm::Instruction& instruction);

// Replaces each call that throws or aborts by a marker. A callee with a definition is left, to be followed.
void mark_faults(llvm::Function& function, llvm::function_ref<bool(const llvm::Function&)> has_definition);

// Moves each marker back to the point from which it is certain. That deletes the code that only builds an exception or
// writes a last message to a stream, which often needs the heap.
void cut_before_faults(llvm::Function& function);

// Code that claims the fault record for the item, and returns.
struct FaultExit {
  llvm::PHINode* site;                    // in its first block, and as yet with no way in
  llvm::Instruction* end_of_description;  // reached only by the item that has the record
};
FaultExit add_fault_exit(llvm::Function& item, llvm::Value* record, llvm::ArrayRef<llvm::Value*> indices);

// Lists the markers in `interface`, and turns each into a claim on the fault record and a return.
void lower_faults(llvm::Function& item, llvm::Value* record, llvm::ArrayRef<llvm::Value*> indices, Interface& interface,
                  const Diagnostics& diagnostics);

}  // namespace lambent::compiler
