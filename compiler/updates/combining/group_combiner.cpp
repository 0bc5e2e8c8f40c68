#include "updates/combining/group_combiner.hpp"

#include "analysis/update_targets.hpp"
#include "ir/builtins.hpp"
#include "ir/local_memory.hpp"
#include "optimize/derived_kernels.hpp"
#include "optimize/optimize.hpp"
#include "updates/combining/combining.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

Kernel with_combining_parameters(const Kernel& kernel) {
  SmallVector<std::string> values{"first_row",   "items",       "middle_extent", "last_extent", "group_size",
                                  "group_count", "block_items", "slots",         "copies"};
  static_assert(detail::combining_value_count == 9);
  values.append(kernel.interface.combined_variables.size(), "offset");
  Kernel copy = with_more_parameters(kernel, {"workspace"}, values);
  StripDebugInfo(*copy.module);
  return copy;
}

}  // namespace

GroupCombiner::GroupCombiner(const Kernel& kernel, bool has_several_work_items)
    : given_(kernel),
      variables_(kernel.interface.combined_variables),
      kernel_(with_combining_parameters(kernel)),
      item_(kernel_.item),
      builder_(start_over_groups(kernel_, 1)),
      local_id_(has_several_work_items ? cast<Value>(kernel_.local_id(0)) : builder_.getInt32(0)),
      group_size_(has_several_work_items
                      ? builder_.CreateTrunc(value(detail::combining_group_size), builder_.getInt32Ty())
                      : builder_.getInt32(1)),
      has_several_work_items_(has_several_work_items) {}

Value* GroupCombiner::value(unsigned number) const {
  return kernel_.item->getArg(kernel_.interface.arrays.size() + given_.interface.values.size() + number);
}

Type* GroupCombiner::type_of(unsigned variable) const {
  return number_type(variables_[variable].kind, variables_[variable].size, builder_.getContext());
}

void GroupCombiner::combine_into(unsigned variable, Value* place, Value* operand) {
  Value* old = builder_.CreateLoad(type_of(variable), place);
  builder_.CreateStore(emit_combination(builder_, variables_[variable].kind, old, operand), place);
}

void GroupCombiner::barrier() {
  if (has_several_work_items_) emit_barrier(builder_);
}

Kernel GroupCombiner::build() {
  make_caches();
  for (TableCache& cache : caches_) cache.clear();
  if (!caches_.empty()) barrier();
  Value* first = builder_.CreateMul(kernel_.index(0), value(detail::combining_block_items), "first");
  Value* end = builder_.CreateBinaryIntrinsic(
      Intrinsic::smin, builder_.CreateAdd(first, value(detail::combining_block_items)), value(detail::combining_items));
  SmallVector<Value*> totals = run_items(first, end);
  if (!caches_.empty()) barrier();
  for (TableCache& cache : caches_) cache.flush();
  if (!variables_.empty()) finish_variables(totals);
  item_->eraseFromParent();
  make_updates_atomic(*kernel_.item);
  return std::move(kernel_);
}

void GroupCombiner::make_caches() {
  exchange_ = &dynamic_local(*kernel_.module);
  is_last_ = builder_.CreateGEP(builder_.getInt64Ty(), exchange_, group_size_);
  Value* room = builder_.CreateConstGEP1_32(builder_.getInt64Ty(), is_last_, 1);
  auto word = [&](detail::combining_value which) { return builder_.CreateTrunc(value(which), builder_.getInt32Ty()); };
  CacheLayout layout{word(detail::combining_slots),
                     has_several_work_items_ ? word(detail::combining_copies) : builder_.getInt32(1), local_id_,
                     group_size_, has_several_work_items_};
  for (const detail::update_target& table : given_.interface.combined_tables)
    caches_.emplace_back(builder_, table, kernel_.item->getArg(table.array), layout, room);
}

Value* GroupCombiner::extent(unsigned dimension) const {
  return value(dimension + 1 == given_.interface.dimensions ? detail::combining_last_extent
                                                            : detail::combining_middle_extent);
}

GroupCombiner::Indices GroupCombiner::unravel(Value* item) {
  Indices indices(given_.interface.dimensions);
  for (unsigned dimension = indices.size() - 1; dimension > 0; --dimension) {
    indices[dimension] = builder_.CreateURem(item, extent(dimension));
    item = builder_.CreateUDiv(item, extent(dimension));
  }
  indices[0] = item;
  return indices;
}

GroupCombiner::Indices GroupCombiner::advanced(const Indices& indices, const Indices& step) {
  Indices sum(indices.size());
  Value* carry = builder_.getInt64(0);
  for (unsigned dimension = indices.size(); dimension-- > 0;) {
    sum[dimension] = builder_.CreateNSWAdd(builder_.CreateNSWAdd(indices[dimension], step[dimension]), carry);
    if (dimension == 0) break;
    Value* wraps = builder_.CreateICmpSGE(sum[dimension], extent(dimension));
    sum[dimension] =
        builder_.CreateSelect(wraps, builder_.CreateSub(sum[dimension], extent(dimension)), sum[dimension]);
    carry = builder_.CreateZExt(wraps, builder_.getInt64Ty());
  }
  return sum;
}

void GroupCombiner::run_item(const Indices& indices, function_ref<void(const Update&, unsigned)> lower) {
  SmallVector<Value*> arguments(make_pointer_range(drop_end(kernel_.item->args(), 2)));
  for (auto [dimension, index] : enumerate(indices)) {
    Value* whole = dimension == 0 ? builder_.CreateNSWAdd(index, value(detail::combining_first_row)) : index;
    // That it fits lets the optimiser widen it again for nothing.
    const Argument* parameter = item_->getArg(arguments.size());
    arguments.push_back(builder_.CreateTrunc(whole, parameter->getType(), "", /*IsNUW=*/true,
                                             /*IsNSW=*/parameter->getRange().has_value()));
  }
  Instruction* next = &*builder_.GetInsertPoint();
  InlineFunctionInfo info;
  InlineFunction(*builder_.CreateCall(item_, arguments), info, /*MergeAttributes=*/false, nullptr,
                 /*InsertLifetime=*/false);
  for (const Update& update : updates_of(*kernel_.item))
    if (std::optional<unsigned> target = target_of(update)) {
      builder_.SetInsertPoint(update.call);
      lower(update, *target);
      update.call->eraseFromParent();
    }
  builder_.SetInsertPoint(next);
}

Value* GroupCombiner::offset_of(const Update& update, unsigned target) {
  unsigned array = given_.interface.combined_tables[target - variables_.size()].array;
  return emit_offset(builder_, update.place(), kernel_.item->getArg(array));
}

// Partial totals travel as 32-bit atomics, which every device has.
Value* GroupCombiner::partial_word(unsigned variable, Value* group, unsigned word) {
  Value* row = builder_.CreateMul(builder_.getInt64(variable), value(detail::combining_group_count));
  Value* partial = builder_.CreateGEP(builder_.getInt64Ty(), kernel_.item->getArg(given_.interface.arrays.size()),
                                      builder_.CreateAdd(row, group));
  return builder_.CreatePtrAdd(partial, builder_.getInt64(detail::combining_partials_offset + 4 * word));
}

void GroupCombiner::store_partial(unsigned variable, Value* total) {
  unsigned size = variables_[variable].size;
  Value* bits = builder_.CreateZExt(builder_.CreateBitCast(total, builder_.getIntNTy(8 * size)), builder_.getInt64Ty());
  for (unsigned word = 0; 4 * word < size; ++word)
    builder_
        .CreateStore(builder_.CreateTrunc(builder_.CreateLShr(bits, 32 * word), builder_.getInt32Ty()),
                     partial_word(variable, kernel_.index(0), word))
        ->setAtomic(AtomicOrdering::Monotonic);
}

Value* GroupCombiner::load_partial(unsigned variable, Value* group) {
  unsigned size = variables_[variable].size;
  Value* bits = builder_.getInt64(0);
  for (unsigned word = 0; 4 * word < size; ++word) {
    LoadInst* part = builder_.CreateLoad(builder_.getInt32Ty(), partial_word(variable, group, word));
    part->setAtomic(AtomicOrdering::Monotonic);
    bits = builder_.CreateOr(builder_.CreateShl(builder_.CreateZExt(part, builder_.getInt64Ty()), 32 * word), bits);
  }
  return builder_.CreateBitCast(builder_.CreateTrunc(bits, builder_.getIntNTy(8 * size)), type_of(variable));
}

void GroupCombiner::finish_variables(ArrayRef<Value*> totals) {
  Value* is_first = builder_.CreateIsNull(local_id_);
  Value* counter = kernel_.item->getArg(given_.interface.arrays.size());
  builder_.when(is_first, [&] {
    for (auto [variable, total] : enumerate(totals)) store_partial(variable, total);
    Value* before = builder_.CreateAtomicRMW(AtomicRMWInst::Add, counter, builder_.getInt32(1), Align(4),
                                             AtomicOrdering::AcquireRelease);
    Value* count = builder_.CreateTrunc(value(detail::combining_group_count), builder_.getInt32Ty());
    builder_.CreateStore(builder_.CreateSub(builder_.CreateAdd(before, builder_.getInt32(1)), count), is_last_);
  });
  barrier();
  builder_.when(builder_.CreateIsNull(builder_.CreateLoad(builder_.getInt32Ty(), is_last_)), [&] {
    for (unsigned variable = 0; variable < variables_.size(); ++variable) {
      Value* total = fold_partials(variable, [&](Value* group) { return load_partial(variable, group); });
      builder_.when(is_first, [&] { apply(variable, total); });
    }
    builder_.when(is_first,
                  [&] { builder_.CreateStore(builder_.getInt32(0), counter)->setAtomic(AtomicOrdering::Monotonic); });
  });
}

// If no item made the update, its place need not exist.
void GroupCombiner::apply(unsigned variable, Value* total) {
  const detail::update_target& target = variables_[variable];
  Type* bits = builder_.getIntNTy(8 * target.size);
  Value* changes =
      builder_.CreateICmpNE(builder_.CreateBitCast(total, bits), builder_.CreateBitCast(identity_of(variable), bits));
  builder_.when(changes, [&] {
    Value* place =
        builder_.CreatePtrAdd(kernel_.item->getArg(target.array), value(detail::combining_value_count + variable));
    bool has_other_atomics = !caches_.empty() || any_of(instructions(*given_.item), [](Instruction& each) {
      return each.isAtomic() || (is_update(each) && !target_of({cast<CallInst>(&each), {}, {}}));
    });
    has_other_atomics ? emit_atomic_update(builder_, target.kind, place, total) : combine_into(variable, place, total);
  });
}

Kernel combine_in_groups(const Kernel& kernel, Groups groups, PassRunner& passes) {
  Kernel combining = groups == Groups::on_gpu ? combine_on_gpu(kernel) : combine_on_processor(kernel);
  optimize(combining, passes);
  return combining;
}

}  // namespace lambent::compiler
