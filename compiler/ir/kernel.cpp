#include "ir/kernel.hpp"

#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler {

Kernel Kernel::clone() const {
  Kernel copy{interface, llvm::CloneModule(*module)};
  copy.item = copy.module->getFunction(item->getName());
  return copy;
}

std::uint64_t private_bytes_of(const llvm::Function& item) {
  std::uint64_t bytes = 0;
  for (const llvm::Instruction& instruction : item.getEntryBlock())
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      bytes += *variable->getAllocationSize(item.getDataLayout());
  return bytes;
}

}  // namespace lambent::compiler
