// What each of the host's instructions means for the arrays that are on a device.
#pragma once

#include "host/residency/known_calls.hpp"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lambent::compiler::residency {

class Effects {
 public:
  explicit Effects(llvm::Module& host);

  // Those that get checks. To them, all others are foreign code.
  llvm::SetVector<llvm::Function*> functions;

  // Whether arrays may be on a device after it that were not before.
  bool may_launch(const llvm::Instruction& instruction);
  bool may_launch(const llvm::Function& function) const { return launching_.contains(&function); }
  // Whether its result is new memory.
  bool allocates(const llvm::Instruction& instruction);

  // They have no place yet.
  llvm::SmallVector<Check, 2> checks_for(llvm::Instruction& instruction);

 private:
  CallKind kind_of(const llvm::CallBase& call);
  // Null unless whatever the linker picks does the same as this module's body.
  const llvm::Function* body_of(const llvm::CallBase& call) const;
  void find_launching_functions();
  void add_call(llvm::CallBase& call, llvm::SmallVectorImpl<Check>& checks);
  void add_intrinsic(llvm::IntrinsicInst& call, llvm::SmallVectorImpl<Check>& checks) const;
  Check access(Action action, llvm::Value* address, llvm::Type* type) const;
  bool may_be_resident(const llvm::Value& address) const;

  const llvm::DataLayout& layout_;
  KnownCalls known_;
  llvm::DenseSet<const llvm::Function*> launching_;
};

}  // namespace lambent::compiler::residency
