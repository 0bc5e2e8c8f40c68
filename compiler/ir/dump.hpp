#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Process.h>

namespace lambent::compiler {

inline bool dumps() { return llvm::sys::Process::GetEnv("LAMBENT_DUMP_IR").has_value(); }

inline void dump(llvm::StringRef step, const llvm::Module& module) {
  if (dumps()) llvm::errs() << "; After " << step << "\n" << module << "\n";
}

}  // namespace lambent::compiler
