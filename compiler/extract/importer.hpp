#pragma once

#include <llvm/Transforms/Utils/ValueMapper.h>

namespace lambent::compiler {

// Copies function bodies into a module, one at a time and only when asked. The functions that a body names arrive as
// declarations, constants with their contents, and variables as declarations. Source locations are shared, not copied;
// other debug information and every attribute that does not decide the calling convention are left behind.
class Importer final : private llvm::ValueMaterializer {
 public:
  explicit Importer(llvm::Module& destination) : destination_(destination) {}

  llvm::Function& declare(const llvm::Function& source);
  void define(llvm::Function& declaration, const llvm::Function& source);

 private:
  llvm::Value* materialize(llvm::Value* value) override;
  void import_initializers();

  llvm::Module& destination_;
  llvm::ValueToValueMapTy values_;
  llvm::SmallVector<std::pair<llvm::GlobalVariable*, const llvm::Constant*>> pending_initializers_;
};

}  // namespace lambent::compiler
