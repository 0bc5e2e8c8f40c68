// Joins like operations of one item into vectors, from a list of results backwards. LLVM's own SLP vectoriser gives up
// on the long blocks, with other accesses among the sums, for which this is meant.
#pragma once

#include <llvm/IR/Instructions.h>

namespace lambent::compiler::cpu {

// Whether they are the same operation, whatever their operands.
bool are_alike(const llvm::Value* some, const llvm::Value* other);

// `record` is memory that only loads and stores use, and only through that parameter.
bool may_use(const llvm::Instruction& instruction, const llvm::Argument& record);

// Each of `runs` has neighbouring stores of one type to consecutive places in the record.
void pack_stores(llvm::ArrayRef<llvm::SmallVector<llvm::StoreInst*>> runs, llvm::Argument& record);

}  // namespace lambent::compiler::cpu
