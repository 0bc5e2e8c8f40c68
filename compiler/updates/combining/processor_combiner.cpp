// On a processor one work-item runs its block in short runs along the rows. Each position in a run has its own float
// totals, so that the driver can vectorise the run without reordering a sum.
#include "updates/combining/group_combiner.hpp"

namespace lambent::compiler {
namespace {

using namespace llvm;

class ProcessorCombiner final : public GroupCombiner {
 public:
  explicit ProcessorCombiner(const Kernel& kernel) : GroupCombiner(kernel, /*has_several_work_items=*/false) {}

 private:
  static constexpr unsigned lane_count = 256;

  void for_each_lane(Value* count, function_ref<void(Value*)> body) {
    builder_.for_each(builder_.getInt64(0), count, builder_.getInt64(1), body);
  }

  // A driver reorders integers by itself, and then keeps their total in registers.
  unsigned lanes_of(unsigned variable) const { return type_of(variable)->isIntegerTy() ? 1 : lane_count; }

  Value* at(unsigned variable, Value* lanes, Value* lane) {
    if (lanes_of(variable) == 1) return lanes;
    return builder_.CreateInBoundsGEP(type_of(variable), lanes, lane);
  }

  Value* make_lanes(unsigned variable, const Twine& name) {
    Value* lanes = builder_.variable(ArrayType::get(type_of(variable), lanes_of(variable)), name);
    for_each_lane(builder_.getInt64(lanes_of(variable)),
                  [&](Value* lane) { builder_.CreateStore(identity_of(variable), at(variable, lanes, lane)); });
    return lanes;
  }

  Value* least(Value* some, Value* other) { return builder_.CreateBinaryIntrinsic(Intrinsic::smin, some, other); }

  SmallVector<Value*> run_items(Value* first, Value* end) override {
    SmallVector<Value*> running, totals;
    for (unsigned variable = 0; variable < variables_.size(); ++variable) {
      running.push_back(make_lanes(variable, "running"));
      totals.push_back(make_lanes(variable, "totals"));
    }
    left_ = builder_.variable(builder_.CreateSub(end, first), "left");
    for (Value* index : unravel(first)) position_.push_back(builder_.variable(index, "index"));
    builder_.repeat_while([&] { return builder_.CreateICmpSGT(builder_.get(left_), builder_.getInt64(0)); },
                          [&] {
                            for_each_lane(builder_.getInt64(rounds_per_level), [&](Value*) { run_along_row(running); });
                            for (unsigned variable = 0; variable < variables_.size(); ++variable)
                              for_each_lane(builder_.getInt64(lanes_of(variable)), [&](Value* lane) {
                                Value* place = at(variable, running[variable], lane);
                                combine_into(variable, at(variable, totals[variable], lane),
                                             builder_.CreateLoad(type_of(variable), place));
                                builder_.CreateStore(identity_of(variable), place);
                              });
                          });
    for (auto [variable, lanes] : enumerate(totals)) lanes = fold_lanes(variable, lanes);
    return totals;
  }

  void run_along_row(ArrayRef<Value*> running) {
    Indices start(map_range(position_, [&](AllocaInst* index) { return builder_.get(index); }));
    Value* length = least(builder_.get(left_), builder_.getInt64(lane_count));
    if (start.size() > 1)
      length = least(length, builder_.CreateSub(value(detail::combining_last_extent), start.back()));
    for_each_lane(length, [&](Value* lane) {
      Indices indices = start;
      indices.back() = builder_.CreateNSWAdd(start.back(), lane);
      run_item(indices, [&](const Update& update, unsigned target) {
        if (target < variables_.size())
          return combine_into(target, at(target, running[target], lane), update.operand());
        cache_of(target).add(offset_of(update, target), update.operand());
      });
    });
    Indices step(start.size(), builder_.getInt64(0));
    step.back() = length;
    for (auto [index, next] : zip(position_, advanced(start, step))) builder_.set(index, next);
    builder_.set(left_, builder_.CreateSub(builder_.get(left_), length));
  }

  Value* fold_partials(unsigned variable, function_ref<Value*(Value*)> load) override {
    Value* lanes = make_lanes(variable, "partials");
    for_each_lane(value(detail::combining_group_count), [&](Value* group) {
      combine_into(variable, at(variable, lanes, builder_.CreateAnd(group, lane_count - 1)), load(group));
    });
    return fold_lanes(variable, lanes);
  }

  Value* fold_lanes(unsigned variable, Value* lanes) {
    AllocaInst* half = builder_.variable(builder_.getInt64(lanes_of(variable) / 2), "half");
    builder_.repeat_while([&] { return builder_.CreateIsNotNull(builder_.get(half)); },
                          [&] {
                            for_each_lane(builder_.get(half), [&](Value* lane) {
                              Value* other = at(variable, lanes, builder_.CreateAdd(lane, builder_.get(half)));
                              combine_into(variable, at(variable, lanes, lane),
                                           builder_.CreateLoad(type_of(variable), other));
                            });
                            builder_.set(half, builder_.CreateLShr(builder_.get(half), 1));
                          });
    return builder_.CreateLoad(type_of(variable), lanes);
  }

  AllocaInst* left_ = nullptr;
  SmallVector<AllocaInst*, 3> position_;
};

}  // namespace

Kernel combine_on_processor(const Kernel& kernel) { return ProcessorCombiner(kernel).build(); }

}  // namespace lambent::compiler
