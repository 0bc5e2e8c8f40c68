// The CUDA back end: a kernel as PTX, which the driver compiles for the card.
#pragma once

#include "ir/kernel.hpp"
#include "ir/pass_runner.hpp"
#include "ir/target.hpp"

namespace lambent::compiler::ptx {

// See detail::ptx_code.
struct Code {
  std::string text;
  unsigned items_per_thread = 1;
  unsigned group_size = 0;
};

class Backend {
 public:
  Backend();
  llvm::Expected<Code> generate(const Kernel& kernel);

 private:
  std::unique_ptr<llvm::TargetMachine> machine_;
  PassRunner passes_;
};

}  // namespace lambent::compiler::ptx
