#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Passes/OptimizationLevel.h>

#include <memory>
#include <string>
#include <vector>

namespace lambent::compiler {

// A kernel's CPU functions. They wait outside the host's module, so that its passes neither change nor instrument them.
struct PendingCode {
  std::unique_ptr<llvm::Module> module;
  std::string descriptor;  // its symbol
};

// Before any of the host's passes: compiles every kernel, and gives each launch its descriptor.
std::vector<PendingCode> compile_kernels(llvm::Module& host, llvm::OptimizationLevel level);

// After the host's optimiser.
void link_cpu_code(llvm::Module& host, std::vector<PendingCode> pending);

}  // namespace lambent::compiler
