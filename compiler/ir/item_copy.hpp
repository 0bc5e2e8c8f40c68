// Copies of an item, and of its values.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include <functional>

namespace lambent::compiler {

// With further parameters after its own. If it is given a result, the caller must replace its returns.
llvm::Function& copy_item(llvm::Function& item, llvm::ArrayRef<llvm::Type*> further, llvm::ValueToValueMapTy& copies,
                          llvm::Type* result = nullptr);
// With so many more pointers.
llvm::Function& copy_item(llvm::Function& item, std::size_t pointers, llvm::ValueToValueMapTy& copies);

// Computes values again where a builder stands, each once, by copying the instructions that they follow from.
class Recomputation {
 public:
  // Gives what stands for a value that is not to be copied, such as an argument or a phi, and else null.
  using Source = std::function<llvm::Value*(llvm::Value* original, Recomputation& self)>;

  Recomputation(llvm::IRBuilderBase& builder, Source source) : builder_(&builder), source_(std::move(source)) {}

  llvm::Value* operator()(llvm::Value* original);
  void set(const llvm::Value* original, llvm::Value* copy) { copies_[original] = copy; }

 private:
  llvm::IRBuilderBase* builder_;
  Source source_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> copies_;
};

}  // namespace lambent::compiler
