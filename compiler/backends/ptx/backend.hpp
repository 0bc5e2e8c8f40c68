// The CUDA back end: a kernel as PTX, which the driver compiles for the card.
#pragma once

#include "backends/ptx/factors.hpp"
#include "backends/ptx/levels.hpp"
#include "ir/kernel.hpp"
#include "ir/pass_runner.hpp"
#include "ir/target.hpp"

#include <map>

namespace lambent::compiler::ptx {

// See detail::ptx_code.
struct Code {
  std::string text;
  unsigned items_per_thread = 1;
  unsigned group_size = 0;
  std::uint64_t moved_local_bytes = 0;
};

class Backend {
 public:
  llvm::Expected<Code> generate(const Kernel& kernel, Level level = Level::sm_70);
  // For the parts that split_off_product gives.
  llvm::Expected<Code> generate_product(llvm::ArrayRef<Kernel> parts, const ProductPlan& plan, Level level);

 private:
  struct Machine {
    explicit Machine(Level level);

    std::unique_ptr<llvm::TargetMachine> target;
    PassRunner passes;
  };

  Machine& machine_for(Level level) { return machines_.try_emplace(level, level).first->second; }
  Kernel copy_for(const Kernel& neutral, Level level);
  llvm::Expected<Code> finish(Kernel kernel, Level level, bool has_maps);

  std::map<Level, Machine> machines_;
};

}  // namespace lambent::compiler::ptx
