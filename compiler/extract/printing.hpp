// printf. An item appends its arguments to the launch's record, and the runtime formats them with the host's own
// printf, so the text is the same on every device.
#pragma once

#include "ir/diagnostics.hpp"
#include "ir/kernel.hpp"

namespace lambent::compiler {

// Or one of its kin, such as puts.
bool is_printf(llvm::StringRef symbol);
bool calls_printf(const llvm::Instruction& instruction);
// fprintf(stderr, ...). Before a fault it is left out, as the fault has a message of its own.
bool prints_error(const llvm::Instruction& instruction);

// Replaces the calls by markers whose arguments are 64-bit words, and reports those that cannot be.
std::vector<PrintSite> mark_prints(llvm::Function& entry, Diagnostics& diagnostics);
bool is_print_marker(const llvm::Instruction& instruction);

void lower_prints(llvm::Function& item, llvm::Value* record);

}  // namespace lambent::compiler
