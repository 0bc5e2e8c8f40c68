#include "host/cpu_code.hpp"

#include <lambent/detail/descriptor.hpp>

#include <llvm/Linker/Linker.h>

namespace lambent::compiler {

using namespace llvm;

void link_cpu_code(Module& host, std::vector<PendingCode> pending) {
  if (pending.empty()) return;
  Linker linker(host);
  for (PendingCode& code : pending) {
    if (!code.module) continue;
    SmallVector<std::string, detail::isa_count> names;
    for (const Function& function : *code.module)
      if (!function.isDeclaration()) names.push_back(function.getName().str());
    // A launch in dead code has taken its descriptor with it.
    linker.linkInModule(std::move(code.module), Linker::LinkOnlyNeeded);
    GlobalVariable* descriptor = host.getNamedGlobal(code.descriptor);
    for (const std::string& name : names)
      if (Function* function = host.getFunction(name)) {
        function->setLinkage(Function::InternalLinkage);
        function->setComdat(descriptor ? descriptor->getComdat() : nullptr);
      }
  }
}

}  // namespace lambent::compiler
