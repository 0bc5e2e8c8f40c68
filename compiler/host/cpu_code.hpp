// A kernel's CPU functions wait outside the host's module, so that its passes neither change nor instrument them.
#pragma once

#include <llvm/IR/Module.h>

namespace lambent::compiler {

struct PendingCode {
  std::unique_ptr<llvm::Module> module;
  std::string descriptor;  // its symbol
};

// After the host's optimiser.
void link_cpu_code(llvm::Module& host, std::vector<PendingCode> pending);

}  // namespace lambent::compiler
