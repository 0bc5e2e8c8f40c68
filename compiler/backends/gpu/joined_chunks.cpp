#include "backends/gpu/chunks.hpp"

#include "analysis/update_targets.hpp"

namespace lambent::compiler::gpu {
namespace {

using namespace llvm;

// The items' steps stand one after another, and a chunk is a piece of them all. That is so only if each run of each
// item ends where the next item's starts, as the rows of a sparse matrix do. If not, every owner runs its own loop.
class JoinedChunks final : public Chunks {
 public:
  using Chunks::Chunks;

 private:
  enum Word { total, first_from_end, is_broken };

  unsigned most_steps() const override { return (1U << 30) / threads; }

  void post(Value* steps) override {
    b_.update(words_, word(total), AtomicRMWInst::Add, steps);
    b_.update(words_, word(first_from_end), AtomicRMWInst::UMax, b_.CreateSub(b_.getInt32(threads - 1), b_.thread()));
    Recomputation at_start(b_, [&](Value* value, Recomputation&) -> Value* {
      if (loop_.counters.contains(value)) return loop_.counters.parts_of(value)[0];
      return loop_.loop->isLoopInvariant(value) ? value : nullptr;
    });
    for (auto [run, starts] : zip(loop_.runs, starts_)) {
      Value* pointer = run.load->getPointerOperand();
      b_.write(starts, b_.thread(), emit_offset(b_, at_start(pointer), own_origin(pointer)));
    }
  }

  void post_too_long() override { b_.write(words_, word(is_broken), b_.getInt32(1)); }

  void check_next_item() {
    AllocaInst* next = b_.variable(b_.plus(b_.thread(), 1), "next");
    Value* items = b_.CreateShl(b_.getInt32(1), b_.CreateTrunc(b_.added(detail::tile_run_log2), b_.getInt32Ty()));
    auto is_there = [&] { return b_.CreateICmpSLT(b_.get(next), items); };
    b_.repeat_while(
        [&] { return b_.CreateAnd(is_there(), b_.CreateIsNull(b_.read(steps_, b_.modulo(b_.get(next), threads)))); },
        [&] { b_.set(next, b_.plus(b_.get(next), 1)); });
    b_.when(is_there(), [&] {
      Value* has_gap = b_.getFalse();
      for (auto [run, starts] : zip(loop_.runs, starts_)) {
        Value* end = b_.CreateAdd(b_.read(starts, b_.thread()), bytes_of(own_steps_, run));
        has_gap = b_.CreateOr(b_.CreateICmpNE(end, b_.read(starts, b_.get(next))), has_gap);
      }
      b_.when(has_gap, [&] { post_too_long(); });
    });
  }

  Value* bytes_of(Value* steps, const SpreadLoop::Run& run) {
    return b_.CreateMul(b_.CreateZExt(steps, b_.getInt64Ty()), b_.getInt64(run.stride));
  }

  void arrange() override {
    b_.when(b_.CreateIsNotNull(own_steps_), [&] { check_next_item(); });
    b_.barrier();
    Value* is_whole = b_.CreateIsNull(b_.read(words_, word(is_broken)));
    own_steps_ = b_.CreateSelect(is_whole, own_steps_, b_.getInt32(0));
    length_ = b_.CreateSelect(is_whole, b_.read(words_, word(total)), b_.getInt32(0));
    span_ = b_.getInt32(places_ * threads);
    inputs_ = read_inputs(nullptr);
    Value* first_item = b_.CreateSub(b_.getInt32(threads - 1), b_.read(words_, word(first_from_end)));
    for (const Table& starts : starts_) first_starts_.push_back(b_.read(starts, first_item));
    Value* distance = b_.CreateSub(b_.read(starts_[0], b_.thread()), first_starts_[0]);
    own_start_ =
        b_.CreateSelect(b_.CreateIsNull(own_steps_), b_.getInt32(0),
                        b_.CreateTrunc(b_.CreateUDiv(distance, b_.getInt64(loop_.runs[0].stride)), b_.getInt32Ty()));
  }

  unsigned first_at_step_of(unsigned place) const override { return place; }
  Value* has_place(Value* first, unsigned place, bool) override {
    return b_.CreateICmpSLT(position_at(first, place), length_);
  }
  Value* position_at(Value* first, unsigned place) { return b_.plus(first, helpers_slot(nullptr, first, place)); }

  Recomputation at(Value* first, unsigned place, bool) override {
    Value* position = position_at(first, place);
    return {b_, [this, position](Value* value, Recomputation&) -> Value* {
              for (auto [run, start] : zip(loop_.runs, first_starts_)) {
                if (run.load != value) continue;
                Instruction* copy = run.load->clone();
                copy->setOperand(0, b_.CreatePtrAdd(b_.CreatePtrAdd(own_origin(run.load->getPointerOperand()), start),
                                                    bytes_of(position, run)));
                return b_.Insert(copy);
              }
              return from_before(value, inputs_);
            }};
  }

  Value* helpers_slot(const Value*, Value*, unsigned place) override { return b_.plus(b_.thread(), place * threads); }
  Value* owners_slot(const Value*, Value* in_chunk) override { return in_chunk; }
  std::pair<Value*, Value*> own_steps_in(Value* first) override {
    Value* begin = b_.CreateNSWSub(own_start_, first);
    return {b_.most(begin, b_.getInt32(0)), b_.least(b_.CreateNSWAdd(begin, own_steps_), span_)};
  }

  Inputs inputs_;
  SmallVector<Value*> first_starts_;
  Value* own_start_ = nullptr;
};

}  // namespace

std::unique_ptr<Chunks> make_joined_chunks(TileBuilder& builder, const SpreadLoop& loop, TablePool& pool,
                                           const Table& words, unsigned first_word) {
  return std::make_unique<JoinedChunks>(builder, loop, pool, words, first_word);
}

}  // namespace lambent::compiler::gpu
