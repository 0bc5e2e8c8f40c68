#pragma once

#include "backends/ptx/streams.hpp"

#include <llvm/IR/IRBuilder.h>

namespace lambent::compiler::ptx {

// Emits the work of one thread that has a full batch of items: all loads, then the items, then all stores.
class Batch {
 public:
  // `arguments` are the item's, but for its last index. Emits the address of each stream at index 0.
  Batch(const Kernel& kernel, const Streams& streams, llvm::ArrayRef<llvm::Value*> arguments,
        llvm::IRBuilder<>& builder);

  // How many items before index 0 the batches must start for the narrowest stream to be aligned.
  llvm::Value* lead();
  // Whether all streams are aligned in a batch that starts at `first`.
  llvm::Value* is_aligned(llvm::Value* first);

  // Items first, first + 1, ..., with merged accesses.
  void emit_merged(llvm::Value* first);
  // Items first, first + step, ...
  void emit_spread(llvm::Value* first, llvm::Value* step);

  // Inlines the calls that were emitted.
  void finish();

 private:
  using Transfer = llvm::function_ref<void(std::size_t stream, llvm::Value* stage)>;

  void emit(llvm::Value* first, llvm::Value* step, Transfer transfer);
  llvm::Value* address(std::size_t stream, llvm::Value* index, std::int64_t offset = 0);
  std::int64_t width(const Stream& stream) const;

  const Streams& streams_;
  llvm::SmallVector<llvm::Value*> arguments_;
  llvm::IRBuilder<>& builder_;
  llvm::Function* staged_item_;  // the item, with its batched accesses going through extra parameters
  llvm::Function* early_loader_;
  llvm::Type* index_type_;
  std::vector<llvm::Value*> origins_;
};

}  // namespace lambent::compiler::ptx
