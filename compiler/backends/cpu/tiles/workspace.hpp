// The tables through which a tile's phases pass their values.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lambent::compiler::cpu {

struct Table {
  static bool can_hold(const llvm::Type& type);

  llvm::Type* type;
  std::uint64_t offset;
  std::uint64_t stride;  // of its rows, in bytes

  std::uint64_t element_size() const;
  llvm::Value* address(llvm::IRBuilder<>& builder, llvm::Value* workspace, llvm::Value* row, llvm::Value* column) const;
  llvm::Value* load(llvm::IRBuilder<>& builder, llvm::Value* address) const;
  void store(llvm::IRBuilder<>& builder, llvm::Value* value, llvm::Value* address) const;
};

// A truth value takes as much room as a number, so that both fill the same lanes.
std::uint64_t size_in_table(const llvm::Type& type);

class Workspace {
 public:
  Table add(llvm::Type* type, std::uint64_t rows, std::uint64_t columns);
  std::uint64_t bytes() const { return bytes_; }

 private:
  std::uint64_t bytes_ = 0;
};

}  // namespace lambent::compiler::cpu
