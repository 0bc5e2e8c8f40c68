#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Instruction.h>

#include <optional>

namespace lambent::compiler {

// One instruction's use of memory through one of its operands.
struct Access {
  llvm::Use* pointer = nullptr;
  std::optional<std::int64_t> size;  // empty when known only at run time
  llvm::Type* type = nullptr;        // null for memcpy and its kin
  llvm::Value* stored = nullptr;
  bool reads = false;
  bool writes = false;
  bool is_plain = true;  // not atomic, volatile or a shared update

  llvm::Instruction& instruction() const { return *llvm::cast<llvm::Instruction>(pointer->getUser()); }
  bool is_atomic() const;  // or a shared update
  // Whether what it moves could be an address. The x86 ABI and memcpy turn pointers into integers.
  bool may_move_address() const;
};

// The parameters, variables and globals that it may reach.
llvm::SmallVector<const llvm::Value*, 2> objects_of(const Access& access);
// Whether those are only the item's own variables.
bool is_private(const Access& access);

bool may_hold_address(llvm::Type* type);

// How many bytes it reaches, as an i64.
llvm::Value* emit_length(llvm::IRBuilderBase& builder, const Access& access);

// A copy's source comes before its destination.
llvm::SmallVector<Access, 2> accesses_of(llvm::Instruction& instruction);
std::vector<Access> accesses_of(llvm::Function& function);

// Of a load or a store.
std::int64_t size_of_access(const llvm::Instruction& access);

}  // namespace lambent::compiler
