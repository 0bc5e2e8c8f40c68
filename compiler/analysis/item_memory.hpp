// How one item of an optimised kernel uses the memory that all items share.
#pragma once

#include "analysis/address_model.hpp"
#include "ir/access.hpp"

#include <llvm/ADT/SmallPtrSet.h>

namespace lambent::compiler {

struct SharedAccess : Access {
  const llvm::Argument* array = nullptr;  // null when it may be one of several
  std::optional<RowAddress> address;
  bool is_unconditional = false;  // every item makes it
};

bool has_loops(const llvm::Function& function);

// Adds the arrays into which the pointer may lead. False if that may be any.
bool find_arrays(const llvm::Value& pointer, const Kernel& kernel,
                 llvm::SmallVectorImpl<const llvm::Argument*>& arrays);

class ItemMemory {
 public:
  explicit ItemMemory(const Kernel& kernel);

  // In an order that agrees with execution, loops aside. Leaves out private memory, constants and the fault record.
  llvm::ArrayRef<SharedAccess> accesses() const { return accesses_; }

  // Whether one item can make `later` after `earlier`.
  bool may_follow(const SharedAccess& later, const SharedAccess& earlier) const;
  // Whether, within one item, the two can touch the same byte and one of them writes it.
  static bool conflict(const SharedAccess& a, const SharedAccess& b);

 private:
  AddressModel addresses_;
  std::vector<SharedAccess> accesses_;
  mutable llvm::DenseMap<const llvm::BasicBlock*, llvm::SmallPtrSet<const llvm::BasicBlock*, 8>> followers_;
};

// Whether, of the accesses to `array` that `counts` picks, each item of a row makes all in a part of its own.
bool stays_in_own_part(const llvm::Argument& array, const ItemMemory& memory,
                       llvm::function_ref<bool(const SharedAccess&)> counts);

// Whether it has a fence, or an access that is neither plain nor a relaxed update. Such items must not take turns.
bool may_wait_for_others(const Kernel& kernel, const ItemMemory& memory);

// Whether it would matter if its arrays were moved by a multiple of 16 bytes.
bool sees_alignment(llvm::Function& item);

// For LAMBENT_DUMP_IR.
void dump_addresses(const Kernel& kernel);

// Fills in ArrayParameter::overwritten_per_item, which saves an upload.
void find_overwritten_arrays(Kernel& kernel);

}  // namespace lambent::compiler
