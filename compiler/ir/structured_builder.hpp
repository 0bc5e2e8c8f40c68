// Writes code with branches and loops as C++ has them. Whatever changes lies in variables, which the optimiser
// dissolves.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lambent::compiler {

// It always stands before an instruction.
class StructuredBuilder : public llvm::IRBuilder<> {
 public:
  using Body = llvm::function_ref<void()>;

  explicit StructuredBuilder(llvm::Instruction* before) : IRBuilder<>(before) {}

  llvm::AllocaInst* variable(llvm::Type* type, const llvm::Twine& name);
  llvm::AllocaInst* variable(llvm::Value* first, const llvm::Twine& name);
  llvm::Value* get(llvm::AllocaInst* variable) { return CreateLoad(variable->getAllocatedType(), variable); }
  void set(llvm::AllocaInst* variable, llvm::Value* value) { CreateStore(value, variable); }

  void when(llvm::Value* condition, Body then, Body otherwise = nullptr, llvm::MDNode* weights = nullptr);
  // Returns the loop's back edge.
  llvm::BranchInst* repeat_while(llvm::function_ref<llvm::Value*()> condition, Body body);
  // From `first` while below `end`.
  llvm::BranchInst* for_each(llvm::Value* first, llvm::Value* end, llvm::Value* step,
                             llvm::function_ref<void(llvm::Value*)> body);
  // Emits `body` for each number below `count`, which is at least 1, in a loop that the back ends unroll so many times.
  void repeat(llvm::Value* count, unsigned unrolled, llvm::function_ref<void(llvm::Value*)> body);
  // The same with copies of the body, after any of which the loop may end, so that no steps are left over.
  void repeat_in_copies(llvm::Value* count, unsigned copies, llvm::function_ref<void(llvm::Value*)> body);
  // Returns the function's result, if it has one.
  llvm::Value* run_inline(llvm::Function& function, llvm::ArrayRef<llvm::Value*> arguments);
};

}  // namespace lambent::compiler
