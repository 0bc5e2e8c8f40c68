// Runs LLVM's own passes, named as for `opt -passes=`. There are three more names: `combine` is instcombine without
// its test for a fixed point, `narrow-indvars` is indvars without widening, and `scalarize-all` is the scalarizer with
// loads and stores.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <memory>

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace lambent::compiler {

// Passes know of no library but math_functions.hpp. Nothing is cached between runs, so callers may change the IR
// freely.
class PassRunner {
 public:
  // Without a machine, passes use LLVM's target-independent cost model.
  explicit PassRunner(llvm::TargetMachine* machine = nullptr);
  PassRunner(const PassRunner&) = delete;
  PassRunner& operator=(const PassRunner&) = delete;
  ~PassRunner();

  void run(llvm::Function& function, llvm::StringRef passes);
  void run(llvm::Module& module, llvm::StringRef passes);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lambent::compiler
