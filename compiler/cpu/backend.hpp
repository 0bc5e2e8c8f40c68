// The CPU back end: a kernel as loops over its items, vectorised once for each instruction set.
#pragma once

#include "kernel/kernel.hpp"
#include "kernel/pass_runner.hpp"
#include "kernel/target.hpp"

namespace lambent::compiler::cpu {

// The symbol of the detail::cpu_function for `isa`.
std::string function_name(llvm::StringRef prefix, detail::cpu_isa isa);

class Backend {
 public:
  explicit Backend(const llvm::Module& host);

  // A module for linking into the host's, already optimised, since the host's own pipeline may have no vectoriser.
  llvm::Expected<std::unique_ptr<llvm::Module>> generate(const Kernel& kernel, llvm::StringRef prefix);

 private:
  std::unique_ptr<llvm::TargetMachine> machine_;
  PassRunner passes_;
};

}  // namespace lambent::compiler::cpu
