// Items are independent, so a box of them may run in any order. Where neighbours share loads or cache lines, it runs
// tile by tile, and each tile in phases that pass their values on through the thread's workspace.
#pragma once

#include "backends/cpu/row.hpp"

namespace lambent::compiler::cpu {

class Tiling {
 public:
  using Box = llvm::ArrayRef<FunctionBuilder::Bounds>;

  virtual ~Tiling() = default;
  // Whether the box gains by tiles.
  virtual llvm::Value* emit_test(FunctionBuilder& builder, llvm::ArrayRef<llvm::Value*> parameters, Box box) = 0;
  // As Row::emit, for an instruction set that runs masked code.
  virtual void emit(FunctionBuilder& builder, const InstructionSet& set, llvm::ArrayRef<llvm::Value*> parameters,
                    Box box) = 0;
  virtual detail::cpu_tiles needs() const = 0;
  virtual void report(Report& report) const = 0;
};

// Null if the items are best run row by row. `obstacles` gains what has kept a likely loop from tiles.
std::unique_ptr<Tiling> choose_tiling(const Kernel& kernel, const Divergence& row, PassRunner& passes,
                                      Report& obstacles);

}  // namespace lambent::compiler::cpu
