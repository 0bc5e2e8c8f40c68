#include "extract/unsized_globals.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>

namespace lambent::compiler {

using namespace llvm;

void point_to_unsized_globals(Function& entry, Module& host) {
  Module& module = *entry.getParent();
  for (GlobalVariable* array : to_vector(make_pointer_range(module.globals()))) {
    auto* type = dyn_cast<ArrayType>(array->getValueType());
    GlobalVariable* original = host.getNamedGlobal(array->getName());
    if (!type || type->getNumElements() != 0 || !original || !original->isDeclaration() || array->isThreadLocal())
      continue;
    std::string name = "address.of." + demangle(array->getName());
    host.getOrInsertGlobal(name, array->getType(), [&] {
      return new GlobalVariable(host, array->getType(), /*isConstant=*/true, GlobalValue::PrivateLinkage, original,
                                name);
    });
    IRBuilder<> builder(&entry.getEntryBlock().front());
    Value* address = builder.CreateLoad(array->getType(), module.getOrInsertGlobal(name, array->getType()));
    convertUsersOfConstantsToInstructions(array);
    array->replaceUsesWithIf(address, [](Use& use) { return isa<Instruction>(use.getUser()); });
  }
}

}  // namespace lambent::compiler
