// Sorts a kernel's shared updates into variables and tables: see detail/updates.hpp.
#pragma once

#include "analysis/address_steps.hpp"
#include "ir/shared_update.hpp"

namespace lambent::compiler {

// Fills in Interface::combined_variables and combined_tables, and marks each update with its target. Those that are
// left without one become atomics in every form of the code.
void find_update_targets(Kernel& kernel, llvm::ScalarEvolution& evolution, StepWriter& writer);

// The variables are numbered first, and then the tables.
std::optional<unsigned> target_of(const Update& update);

// How many bytes into its array a place lies, as an i64.
llvm::Value* emit_offset(llvm::IRBuilderBase& builder, llvm::Value* place, llvm::Value* array);

}  // namespace lambent::compiler
