#include "backends/gpu/chunks.hpp"

namespace lambent::compiler::gpu {
namespace {

using namespace llvm;

// A chunk has the same steps of each item. It is as large for any number of items, so fewer get more steps.
class EvenChunks final : public Chunks {
 public:
  using Chunks::Chunks;

 private:
  unsigned most_steps() const override { return 1U << 30; }
  void post(Value* steps) override { b_.update(words_, word(0), AtomicRMWInst::UMax, steps); }

  void arrange() override {
    length_ = b_.read(words_, word(0));
    Value* items_log2 = b_.CreateTrunc(b_.added(detail::tile_run_log2), b_.getInt32Ty());
    Value* span_log2 = b_.CreateSub(b_.getInt32(Log2_32(places_ * threads)), items_log2);
    // So written, its low bits are known, and so is the alignment of an item's slots.
    span_ = b_.times(b_.CreateShl(b_.getInt32(1), b_.CreateSub(span_log2, b_.getInt32(Log2_32(places_)))), places_);
    Value* lanes_log2 =
        is_along_steps() ? b_.CreateSub(span_log2, b_.getInt32(Log2_32(steps_of_helper(places_)))) : items_log2;
    lanes_ = b_.CreateShl(b_.getInt32(1), lanes_log2);
    lane_ = b_.CreateAnd(b_.thread(), b_.CreateSub(lanes_, b_.getInt32(1)));
    first_place_ = b_.times(b_.CreateLShr(b_.thread(), lanes_log2), is_along_steps() ? items_of_helper() : places_);
    for (unsigned place : seq(is_along_steps() ? items_of_helper() : 1)) {
      steps_of_items_.push_back(b_.read(steps_, item_at(place)));
      inputs_.push_back(read_inputs(item_at(place)));
      longest_ = longest_ ? b_.most(longest_, steps_of_items_.back()) : steps_of_items_.back();
    }
  }

  // Along the steps, a helper has some steps of some items. Along the items, it has neighbouring steps of one.
  bool is_along_steps() const { return loop_.layout == SpreadLoop::Layout::along_steps; }
  unsigned items_of_helper() const { return is_along_steps() ? places_ / steps_of_helper(places_) : 1; }
  // Those would else be loaded as often as the items' own.
  bool shares_out_same_values() const { return !is_along_steps() && !loop_.mixes_same_with_own; }
  unsigned first_at_step_of(unsigned place) const override {
    return shares_out_same_values() ? place % steps_of_helper(places_) : place - place % items_of_helper();
  }
  Value* item_at(unsigned place) { return is_along_steps() ? b_.plus(first_place_, place % items_of_helper()) : lane_; }
  Value* in_chunk_at(unsigned place, bool for_any_item) {
    if (for_any_item && shares_out_same_values()) return b_.plus(b_.thread(), place * threads);
    return is_along_steps() ? b_.plus(lane_, b_.times(lanes_, place / items_of_helper()))
                            : b_.plus(first_place_, place);
  }

  Value* has_place(Value* first, unsigned place, bool for_any_item) override {
    Value* end = !for_any_item              ? steps_of_items_[place % items_of_helper()]
                 : shares_out_same_values() ? b_.least(length_, b_.plus(first, span_))
                                            : longest_;
    return b_.CreateICmpSLT(b_.plus(first, in_chunk_at(place, for_any_item)), end);
  }

  Recomputation at(Value* first, unsigned place, bool for_any_item) override {
    Value* step = b_.plus(first, in_chunk_at(place, for_any_item));
    const Inputs& inputs = inputs_[place % items_of_helper()];
    return {b_, [this, &inputs, step](Value* value, Recomputation& self) {
              return loop_.counters.contains(value) ? loop_.counters.emit(b_, value, step, self)
                                                    : from_before(value, inputs);
            }};
  }

  Value* slot(const Value* value, Value* item, Value* in_chunk) {
    if (loop_.same_for_all.contains(value)) return in_chunk;
    return b_.plus(b_.times(item, b_.plus(span_, padding_of(*tables_[value].type))), in_chunk);
  }
  Value* helpers_slot(const Value* value, Value* first, unsigned place) override {
    if (!is_along_steps()) return slot(value, lane_, in_chunk_at(place, loop_.same_for_all.contains(value)));
    // This is 0. It keeps the slots in the loop, where each takes an addition, and not a register for all of the loop.
    Value* anchor = b_.CreateLShr(first, 31);
    return b_.plus(b_.plus(slot(value, first_place_, lane_), anchor),
                   slot(value, b_.getInt32(place % items_of_helper()), b_.times(lanes_, place / items_of_helper())));
  }
  Value* owners_slot(const Value* value, Value* in_chunk) override { return slot(value, b_.thread(), in_chunk); }
  std::pair<Value*, Value*> own_steps_in(Value* first) override {
    return {b_.getInt32(0), b_.least(b_.CreateNSWSub(own_steps_, first), span_)};
  }

  Value *lanes_ = nullptr, *lane_ = nullptr, *first_place_ = nullptr;
  SmallVector<Value*, 4> steps_of_items_;  // this helper's
  SmallVector<Inputs, 4> inputs_;
  Value* longest_ = nullptr;
};

}  // namespace

std::unique_ptr<Chunks> make_even_chunks(TileBuilder& builder, const SpreadLoop& loop, TablePool& pool,
                                         const Table& words, unsigned first_word) {
  return std::make_unique<EvenChunks>(builder, loop, pool, words, first_word);
}

}  // namespace lambent::compiler::gpu
