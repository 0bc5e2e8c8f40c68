// The frame of a kernel whose work-groups combine updates. A group clears its caches, runs its block of items, flushes
// the caches, and leaves its variables' totals in the workspace. The last group to end folds those in a fixed order.
#pragma once

#include "ir/kernel.hpp"
#include "ir/shared_update.hpp"
#include "updates/combining/table_cache.hpp"

namespace lambent::compiler {

class GroupCombiner {
 public:
  GroupCombiner(const GroupCombiner&) = delete;
  GroupCombiner& operator=(const GroupCombiner&) = delete;
  virtual ~GroupCombiner() = default;

  Kernel build();

 protected:
  using Indices = llvm::SmallVector<llvm::Value*, 3>;
  // After so many rounds, running totals go into a second level, so that rounding errors stay small.
  static constexpr unsigned rounds_per_level = 64;

  GroupCombiner(const Kernel& kernel, bool has_several_work_items);

  // For the items from `first` up to `end`, in row-major order. Returns each variable's total, for the first work-item.
  virtual llvm::SmallVector<llvm::Value*> run_items(llvm::Value* first, llvm::Value* end) = 0;
  // Likewise, of the numbers that `load` gives for each group.
  virtual llvm::Value* fold_partials(unsigned variable, llvm::function_ref<llvm::Value*(llvm::Value* group)> load) = 0;

  // Inlines the item, and has `lower` write the code for each of its updates that has a target.
  void run_item(const Indices& indices, llvm::function_ref<void(const Update&, unsigned target)> lower);
  llvm::Value* offset_of(const Update& update, unsigned target);
  TableCache& cache_of(unsigned target) { return caches_[target - variables_.size()]; }

  // An item's indices, counted from the launch's first row.
  Indices unravel(llvm::Value* item);
  Indices advanced(const Indices& indices, const Indices& step);

  llvm::Value* value(unsigned number) const;
  llvm::Type* type_of(unsigned variable) const;
  llvm::Value* identity_of(unsigned variable) const { return identity(variables_[variable].kind, type_of(variable)); }
  void combine_into(unsigned variable, llvm::Value* place, llvm::Value* operand);

  const Kernel& given_;
  llvm::ArrayRef<detail::update_target> variables_;
  Kernel kernel_;
  llvm::Function* item_;
  StructuredBuilder builder_;
  llvm::Value* local_id_;
  llvm::Value* group_size_;
  llvm::Value* exchange_ = nullptr;  // local memory, with 8 bytes for each work-item

 private:
  llvm::Value* extent(unsigned dimension) const;
  void barrier();
  void make_caches();
  void finish_variables(llvm::ArrayRef<llvm::Value*> totals);
  llvm::Value* partial_word(unsigned variable, llvm::Value* group, unsigned word);
  void store_partial(unsigned variable, llvm::Value* total);
  llvm::Value* load_partial(unsigned variable, llvm::Value* group);
  void apply(unsigned variable, llvm::Value* total);

  bool has_several_work_items_;
  llvm::Value* is_last_ = nullptr;  // in local memory
  std::vector<TableCache> caches_;
};

Kernel combine_on_gpu(const Kernel& kernel);
Kernel combine_on_processor(const Kernel& kernel);

}  // namespace lambent::compiler
