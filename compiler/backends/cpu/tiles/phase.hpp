// What all tilings are made of.
#pragma once

#include "backends/cpu/tiles/tiling.hpp"

#include <llvm/Transforms/Utils/ValueMapper.h>

#include <concepts>

namespace lambent::compiler::cpu {

struct TiledItem {
  llvm::Function* function;  // whose last arguments are its indices
  unsigned dimensions;
  const Interface* interface;
  PassRunner* passes;
};

// The dimensions along which a tile extends. Vectors lie along its rows.
struct Axes {
  std::optional<unsigned> down;
  unsigned across;
};

// Builds a function that does a part of an item's work. It takes the arguments of the tile's first item, and these:
// two pointers, and then i64.
class Phase : public llvm::IRBuilder<> {
 public:
  enum Parameter { workspace, destination, first_step, steps, row, column, parameters };

  Phase(const TiledItem& item, Axes axes, llvm::StringRef name);

  llvm::Function& function() const { return function_; }
  llvm::Value* get(Parameter parameter) const {
    return function_.getArg(function_.arg_size() - parameters + parameter);
  }

  // Makes all of the item the function's body.
  void copy_item();
  // Of an argument, or of any value after copy_item.
  llvm::Value* copy_of(llvm::Value* original) const;
  template <std::derived_from<llvm::Value> T>
  T& copy_of(T& original) const {
    return llvm::cast<T>(*copy_of(&original));
  }
  // Removes what is not used, and makes the code for a row of the tile, or with `along` for a column.
  std::unique_ptr<Row> finish(Parameter along = column);

 private:
  const TiledItem item_;
  llvm::Function& function_;
  llvm::ValueToValueMapTy copies_;
};

// One tile, while its code is emitted. Its numbers are i64.
struct Tile {
  FunctionBuilder& builder;
  const InstructionSet& set;
  llvm::SmallVector<llvm::Value*> corner;  // its first item's arguments
  llvm::Value* workspace;
  llvm::Value* rows;
  llvm::Value* columns;
  llvm::Value* first_step = builder.getInt64(0);
  llvm::Value* steps = builder.getInt64(0);

  // Those of a phase.
  llvm::SmallVector<llvm::Value*> arguments(llvm::Value* row, llvm::Value* column,
                                            llvm::Value* destination = nullptr) const;
  // Runs a phase for `count` places, of which there must be one.
  void emit_line(Row& phase, llvm::Value* count, Row::ArgumentsAt arguments_at) const;
  // The same for each of the tile's items.
  void emit_all(Row& phase) const;
};

// Whether it has at least so many indices.
inline llvm::Value* emit_reaches(FunctionBuilder& builder, FunctionBuilder::Bounds bounds, unsigned least) {
  return builder.CreateICmpUGE(builder.emit_length(bounds), builder.getInt64(least));
}

// Emits `body` for each tile of the box.
void emit_tiles(FunctionBuilder& builder, const InstructionSet& set, llvm::ArrayRef<llvm::Value*> parameters,
                Tiling::Box box, Axes axes, const detail::cpu_tiles& size, llvm::function_ref<void(Tile&)> body);

}  // namespace lambent::compiler::cpu
