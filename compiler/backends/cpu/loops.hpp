#pragma once

#include "backends/cpu/instruction_set.hpp"
#include "backends/cpu/long_functions.hpp"
#include "backends/report.hpp"

#include <llvm/IR/Function.h>

namespace lambent::compiler::cpu {

// Turns a kernel's item into a detail::cpu_function for each instruction set.
class Loops {
 public:
  struct Built {
    llvm::Function* function;
    bool has_vector_code;
    bool has_scalar_code;
    std::vector<RegionCode> regions = {};
  };

  virtual ~Loops() = default;
  virtual Built build(const InstructionSet& set) = 0;
  // Of all that has been built.
  virtual Report report() const = 0;
  // See detail::cpu_group.
  virtual std::uint64_t item_bytes() const { return 0; }
  virtual detail::cpu_tiles tiles() const { return {}; }
};

}  // namespace lambent::compiler::cpu
