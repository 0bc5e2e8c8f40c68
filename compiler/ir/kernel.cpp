#include "ir/kernel.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler {

Kernel Kernel::clone() const {
  Kernel copy{interface, llvm::CloneModule(*module)};
  copy.item = copy.module->getFunction(item->getName());
  return copy;
}

}  // namespace lambent::compiler
