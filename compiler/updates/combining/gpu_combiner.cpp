// On a GPU the work-items of a group take its items in turn, and each keeps its totals in registers.
#include "analysis/item_memory.hpp"
#include "ir/builtins.hpp"
#include "ir/target.hpp"
#include "updates/combining/group_combiner.hpp"

#include <llvm/IR/InstIterator.h>

#include <map>

namespace lambent::compiler {
namespace {

using namespace llvm;

class GpuCombiner final : public GroupCombiner {
 public:
  explicit GpuCombiner(const Kernel& kernel) : GroupCombiner(kernel, /*has_several_work_items=*/true) {}

 private:
  // An update to a table, or with an offset of -1 none.
  struct Held {
    unsigned target;
    AllocaInst* offset;
    AllocaInst* operand;
  };
  static constexpr std::size_t most_runs = 16;

  // Several items at a time keep more loads on their way.
  unsigned batch_size() const {
    if (has_loops(*item_) || any_of(instructions(*item_), IsaPred<AllocaInst>)) return 1;
    unsigned size = item_->getInstructionCount() + 32 * given_.interface.combined_tables.size();
    return size <= 32 ? 8 : size <= 128 ? 4 : 1;
  }

  SmallVector<Value*> run_items(Value* first, Value* end) override {
    Value* stride = value(detail::combining_group_size);
    Value* own_first = builder_.CreateAdd(first, builder_.CreateZExt(local_id_, builder_.getInt64Ty()));
    left_ = builder_.variable(builder_.CreateSub(end, own_first), "left");
    for (Value* index : unravel(own_first)) position_.push_back(builder_.variable(index, "index"));
    step_ = unravel(stride);
    SmallVector<AllocaInst*> totals;
    for (unsigned variable = 0; variable < variables_.size(); ++variable) {
      running_.push_back(builder_.variable(identity_of(variable), "running"));
      totals.push_back(builder_.variable(identity_of(variable), "total"));
    }
    auto settle = [&] {
      for (unsigned variable = 0; variable < variables_.size(); ++variable) {
        combine_into(variable, totals[variable], builder_.get(running_[variable]));
        builder_.set(running_[variable], identity_of(variable));
      }
    };

    for (unsigned count = batch_size();; count = 1) {
      Value* reach = builder_.CreateMul(stride, builder_.getInt64(count - 1));
      Value* level = builder_.CreateMul(stride, builder_.getInt64(rounds_per_level));
      auto is_left_beyond = [&](Value* floor) { return builder_.CreateICmpSGT(builder_.get(left_), floor); };
      builder_.repeat_while(
          [&] { return is_left_beyond(reach); },
          [&] {
            Value* floor =
                builder_.CreateBinaryIntrinsic(Intrinsic::smax, builder_.CreateSub(builder_.get(left_), level), reach);
            keep_rolled(builder_.repeat_while([&] { return is_left_beyond(floor); }, [&] { run_batch(count); }));
            settle();
          });
      if (count == 1) break;
    }
    for (const auto& [site, run] : runs_) send_to_cache(run);
    SmallVector<Value*> results;
    for (auto [variable, total] : enumerate(totals)) results.push_back(fold_group(variable, builder_.get(total)));
    return results;
  }

  void keep_rolled(BranchInst* back_edge) {
    back_edge->setMetadata(LLVMContext::MD_loop,
                           make_loop_hints(builder_.getContext(), {{"llvm.loop.unroll.disable"}}));
  }

  // The code for a table has branches, which would keep one item's loads from starting before another's end. So a
  // batch makes those updates last.
  void run_batch(unsigned count) {
    SmallVector<std::pair<unsigned, Held>> waiting;
    for (unsigned item = 0; item < count; ++item) {
      Indices indices(map_range(position_, [&](AllocaInst* index) { return builder_.get(index); }));
      unsigned site = 0;
      run_item(indices, [&](const Update& update, unsigned target) {
        if (target < variables_.size()) return combine_into(target, running_[target], update.operand());
        if (count == 1) return add_to_run(site++, target, offset_of(update, target), update.operand());
        Held held = waiting.emplace_back(site++, make_held(target, update.operand()->getType())).second;
        builder_.set(held.offset, offset_of(update, target));
        builder_.set(held.operand, update.operand());
      });
      for (auto [index, next] : zip(position_, advanced(indices, step_))) builder_.set(index, next);
    }
    for (const auto& [site, held] : waiting) {
      builder_.when(is_held(held), [&, site = site, held = held] {
        add_to_run(site, held.target, builder_.get(held.offset), builder_.get(held.operand));
      });
      builder_.set(held.offset, builder_.getInt64(-1));
    }
    Value* taken = builder_.CreateMul(value(detail::combining_group_size), builder_.getInt64(count));
    builder_.set(left_, builder_.CreateNSWSub(builder_.get(left_), taken));
  }

  Held make_held(unsigned target, Type* type) {
    Held held{target, builder_.variable(builder_.getInt64Ty(), "held_offset"), builder_.variable(type, "held")};
    IRBuilder<>(held.offset->getNextNode()).CreateStore(builder_.getInt64(-1), held.offset);
    return held;
  }

  Value* is_held(const Held& held) { return builder_.CreateICmpNE(builder_.get(held.offset), builder_.getInt64(-1)); }

  void send_to_cache(const Held& held) {
    builder_.when(is_held(held),
                  [&] { cache_of(held.target).add(builder_.get(held.offset), builder_.get(held.operand)); });
  }

  // A work-item often updates one place several times running, as with a row's sum or with sorted keys.
  void add_to_run(unsigned site, unsigned target, Value* offset, Value* operand) {
    if (site >= most_runs) return cache_of(target).add(offset, operand);
    auto [known, is_new] = runs_.try_emplace({site, target});
    if (is_new) known->second = make_held(target, operand->getType());
    const Held& run = known->second;
    detail::update_kind kind = given_.interface.combined_tables[target - variables_.size()].kind;
    builder_.when(
        builder_.CreateICmpEQ(builder_.get(run.offset), offset),
        [&] { builder_.set(run.operand, emit_combination(builder_, kind, builder_.get(run.operand), operand)); },
        [&] {
          send_to_cache(run);
          builder_.set(run.offset, offset);
          builder_.set(run.operand, operand);
        });
  }

  Value* fold_partials(unsigned variable, function_ref<Value*(Value*)> load) override {
    AllocaInst* total = builder_.variable(identity_of(variable), "total");
    builder_.for_each(builder_.CreateZExt(local_id_, builder_.getInt64Ty()), value(detail::combining_group_count),
                      value(detail::combining_group_size),
                      [&](Value* group) { combine_into(variable, total, load(group)); });
    return fold_group(variable, builder_.get(total));
  }

  // In each step, the upper half of those left hands its numbers to the lower.
  Value* fold_group(unsigned variable, Value* own) {
    Type* bits = builder_.getIntNTy(own->getType()->getScalarSizeInBits());
    Type* word = builder_.getInt64Ty();
    AllocaInst* total = builder_.variable(own, "total");
    AllocaInst* half = builder_.variable(builder_.CreateLShr(group_size_, 1), "half");
    builder_.repeat_while(
        [&] { return builder_.CreateIsNotNull(builder_.get(half)); },
        [&] {
          builder_.when(
              builder_.CreateICmpULT(builder_.CreateSub(local_id_, builder_.get(half)), builder_.get(half)), [&] {
                builder_.CreateStore(builder_.CreateZExt(builder_.CreateBitCast(builder_.get(total), bits), word),
                                     builder_.CreateGEP(word, exchange_, local_id_));
              });
          emit_barrier(builder_);
          builder_.when(builder_.CreateICmpULT(local_id_, builder_.get(half)), [&] {
            Value* place = builder_.CreateGEP(word, exchange_, builder_.CreateAdd(local_id_, builder_.get(half)));
            Value* other = builder_.CreateTrunc(builder_.CreateLoad(word, place), bits);
            combine_into(variable, total, builder_.CreateBitCast(other, own->getType()));
          });
          builder_.set(half, builder_.CreateLShr(builder_.get(half), 1));
        });
    emit_barrier(builder_);
    return builder_.get(total);
  }

  AllocaInst* left_ = nullptr;  // items, from this work-item's next to the end of the block
  SmallVector<AllocaInst*, 3> position_;
  Indices step_;
  SmallVector<AllocaInst*> running_;
  std::map<std::pair<unsigned, unsigned>, Held> runs_;  // by their place in the item's code, and their target
};

}  // namespace

Kernel combine_on_gpu(const Kernel& kernel) { return GpuCombiner(kernel).build(); }

}  // namespace lambent::compiler
