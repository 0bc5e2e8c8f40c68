#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Process.h>

namespace lambent::compiler {

inline void dump(llvm::StringRef step, const llvm::Module& module) {
  if (llvm::sys::Process::GetEnv("LAMBENT_DUMP_IR")) llvm::errs() << "; After " << step << "\n" << module << "\n";
}

}  // namespace lambent::compiler
