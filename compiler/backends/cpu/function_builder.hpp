// What the functions for plain ranges and for groups have in common.
#pragma once

#include "ir/kernel.hpp"

#include <llvm/IR/IRBuilder.h>

namespace lambent::compiler::cpu {

// Builds a detail::cpu_function.
class FunctionBuilder : public llvm::IRBuilder<> {
 public:
  enum Parameter { slots, begin, end, group };

  // The last index, and not the end, is sure to fit the index type.
  struct Bounds {
    llvm::Value* first;
    llvm::Value* last;
    bool is_signed = true;
  };
  using Body = llvm::function_ref<void(llvm::ArrayRef<llvm::Value*> indices)>;

  explicit FunctionBuilder(const Kernel& kernel);

  // What has been emitted, and so which passes must follow.
  bool has_vector_code = false, has_scalar_code = false;

  llvm::Function& function() const { return function_; }
  // The word at `position` behind one of the function's parameters.
  llvm::Value* read(Parameter parameter, unsigned position, llvm::Type* type);
  // For a plain range. See detail::cpu_group.
  llvm::Value* workspace() { return read(group, offsetof(detail::cpu_group, workspace) / 8, getPtrTy()); }
  llvm::Value* cache_bytes_per_item() const { return cache_bytes_per_item_; }
  // The kernel's parameters.
  llvm::SmallVector<llvm::Value*> read_slots();

  // Emits `body` in a loop for each dimension, none of them empty. The innermost gets `hints`.
  void emit_loops(llvm::ArrayRef<Bounds> bounds, Body body, llvm::MDNode* hints = nullptr);
  // Emits `body` for the i64 positions from `first` up to `end`, `step` apart.
  void emit_steps(llvm::Value* first, llvm::Value* end, llvm::Value* step, llvm::function_ref<void(llvm::Value*)> body);
  void emit_steps(llvm::Value* first, llvm::Value* end, std::uint64_t step,
                  llvm::function_ref<void(llvm::Value*)> body) {
    emit_steps(first, end, getInt64(step), body);
  }
  // Emits `body` for the pieces of at most `most` into which [0, length) falls.
  void emit_pieces(llvm::Value* length, llvm::Value* most,
                   llvm::function_ref<void(llvm::Value* first, llvm::Value* count)> body);
  void emit_if(llvm::Value* condition, llvm::function_ref<void()> then, llvm::function_ref<void()> otherwise = [] {});
  // As an i64.
  llvm::Value* emit_length(Bounds bounds);
  // At an i64 position within the bounds.
  llvm::Value* emit_index(Bounds bounds, llvm::Value* position);
  // Emits `body` for the function's box, unless that is empty, and then the return.
  void emit_box(llvm::function_ref<void(llvm::ArrayRef<Bounds> box)> body);
  void inline_calls();

  llvm::BasicBlock* add_block(llvm::StringRef name) { return llvm::BasicBlock::Create(Context, name, &function_); }

 private:
  const Kernel& kernel_;
  llvm::Function& function_;
  llvm::Value* cache_bytes_per_item_;
};

}  // namespace lambent::compiler::cpu
