// A work-group's cache, in local memory, of its updates to one table. The first place to want a slot keeps it, and
// others go straight to the array. A table with no more elements than slots therefore lies wholly in the cache.
#pragma once

#include "ir/kernel.hpp"
#include "ir/structured_builder.hpp"

namespace lambent::compiler {

// The numbers are i32.
struct CacheLayout {
  llvm::Value* slots;
  llvm::Value* copies;
  llvm::Value* local_id;
  llvm::Value* group_size;
  bool is_shared;  // between several work-items
};

class TableCache {
 public:
  // Takes its memory from `room`, and advances that.
  TableCache(StructuredBuilder& builder, const detail::update_target& table, llvm::Value* array, CacheLayout layout,
             llvm::Value*& room);

  // A barrier must part each of these from the next.
  void clear();
  void add(llvm::Value* offset, llvm::Value* operand);
  void flush();

 private:
  static constexpr unsigned most_missed = 64;

  void miss(llvm::Value* offset, llvm::Value* operand);
  void apply_missed();
  llvm::Value* slot_of(llvm::Value* offset);
  llvm::Value* number_at(llvm::Value* slot, llvm::Value* copy);

  StructuredBuilder& builder_;
  detail::update_target table_;
  llvm::Value* array_;
  CacheLayout layout_;
  llvm::Type* type_;  // of the cached numbers, which are at least a word
  llvm::Value* numbers_;
  llvm::Value* tags_;  // 0, or 1 more than the offset of the slot's place
  // Of a group that is one work-item, the updates that found no slot and have yet to be made.
  llvm::AllocaInst* missed_offsets_ = nullptr;
  llvm::AllocaInst* missed_operands_ = nullptr;
  llvm::AllocaInst* missed_count_ = nullptr;
};

}  // namespace lambent::compiler
