// What back ends share in building their code with LLVM.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>
#include <llvm/Target/TargetMachine.h>

namespace lambent::compiler {

// Clang has registered every target that its LLVM was built with.
std::unique_ptr<llvm::TargetMachine> create_target_machine(const llvm::Triple& triple, llvm::StringRef processor,
                                                           llvm::StringRef features);

// The host's processor, which a kernel's module names until a back end puts its own: x86-64 or little-endian AArch64.
bool is_for_supported_host(const llvm::Module& module);
bool is_for_arm(const llvm::Module& module);
llvm::Type* long_double_of(const llvm::Module& module);

// The host's C library, whose version 2.`minor` says which functions the processor's code may call.
void set_glibc_minor(llvm::Module& module, int minor);
bool has_glibc(const llvm::Module& module, int minor);

// Inlines every call of `callee`, and erases it.
void inline_everywhere(llvm::Function& callee);

struct LoopHint {
  llvm::StringRef name;
  llvm::Metadata* value = nullptr;
};

// The !llvm.loop metadata for a loop's back edge.
llvm::MDNode* make_loop_hints(llvm::LLVMContext& context, llvm::ArrayRef<LoopHint> hints);

// Fails if a pass of ours has broken the module.
llvm::Error verify(const llvm::Module& module);

}  // namespace lambent::compiler
