// Copies or computes one value for each place of a table, reading along memory whichever way that lies.
#pragma once

#include "backends/cpu/tiles/phase.hpp"
#include "backends/cpu/tiles/workspace.hpp"

namespace lambent::compiler::cpu {

class Stage {
 public:
  // Where the phase stores its value, once it is at the place for that.
  static llvm::Value* emit_destination(Phase& fill, const Table& table);

  Stage(Phase& fill, const Table& table, std::uint64_t most_rows, Workspace& workspace);

  bool transposes() const { return strip_.has_value(); }
  void emit(const Tile& tile, llvm::Value* rows, llvm::Value* columns) const;

 private:
  // Fills a row, or if there is a strip a column, into the run at `start`.
  void emit_run(const Tile& tile, llvm::Value* number, llvm::Value* length, llvm::Value* start) const;

  Table table_;
  std::unique_ptr<Row> fill_;
  std::optional<Table> strip_;  // of some columns, each as a row, if it reads along those
};

}  // namespace lambent::compiler::cpu
