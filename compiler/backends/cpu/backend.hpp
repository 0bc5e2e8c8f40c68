// The CPU back end: a kernel as loops over its items, vectorised once for each instruction set.
#pragma once

#include "backends/report.hpp"
#include "ir/kernel.hpp"
#include "ir/pass_runner.hpp"
#include "ir/target.hpp"

namespace lambent::compiler::cpu {

// The symbol of the detail::cpu_function for `isa`.
std::string function_name(const Kernel& kernel, llvm::StringRef prefix, detail::cpu_isa isa);

struct Code {
  // For linking into the host's, already optimised, since the host's own pipeline may have no vectoriser.
  std::unique_ptr<llvm::Module> module;
  std::uint64_t item_bytes = 0;  // see detail::cpu_group
  detail::cpu_tiles tiles = {};
  Report report;
};

class Backend {
 public:
  explicit Backend(const llvm::Module& host);
  llvm::Expected<Code> generate(const Kernel& kernel, llvm::StringRef prefix);

  // From the instrumented variant of a checked kernel. Notes in `checks` what it needs.
  llvm::Expected<std::unique_ptr<llvm::Module>> generate_instrumented(Kernel kernel, llvm::StringRef name,
                                                                      CheckPlan& checks);
  // Notes in `plan` which values it uses.
  llvm::Expected<std::unique_ptr<llvm::Module>> generate_dry_run(Kernel kernel, llvm::StringRef name, DryRunPlan& plan);

 private:
  std::unique_ptr<llvm::TargetMachine> machine_;
  PassRunner passes_;
};

}  // namespace lambent::compiler::cpu
