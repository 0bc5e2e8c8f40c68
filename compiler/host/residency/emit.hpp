// Turns checks into code: a test of the thread's watch_state, and behind it calls of the runtime.
#pragma once

#include "host/residency/loops.hpp"

namespace lambent::compiler::residency {

// A function with an empty block, of which the linker keeps one copy.
llvm::Function& define_shared(llvm::Module& host, llvm::StringRef name, llvm::FunctionType* type);

class CheckEmitter {
 public:
  explicit CheckEmitter(llvm::Module& host) : host_(host) {}

  llvm::Value* is_watching(llvm::IRBuilderBase& builder);
  // In the `watched` blocks that is known, so a test asks about the address.
  // In the `hot` ones it asks both in turn, since a loop may make millions of checks that find nothing to do.
  void emit(const Checks& checks, const WatchedBlocks& watched, const LoopBlocks& hot);
  // With no test.
  void call_runtime(llvm::IRBuilderBase& builder, const Check& check);

 private:
  llvm::Value* load_word(llvm::IRBuilderBase& builder, std::size_t offset);
  llvm::Value* is_watched(llvm::IRBuilderBase& builder, const Check& check);
  void call_unless_readable(llvm::IRBuilderBase& builder, const Check& check, llvm::BasicBlock& before_loop);
  llvm::CallInst* call_gate(llvm::IRBuilderBase& builder, const Check& check, llvm::Value* address, bool wants_answer);
  llvm::Function& gate(bool answers);
  llvm::Constant* file_name(const llvm::DILocation& place);

  llvm::Module& host_;
  llvm::DenseMap<const llvm::DIFile*, llvm::Constant*> file_names_;
};

}  // namespace lambent::compiler::residency
