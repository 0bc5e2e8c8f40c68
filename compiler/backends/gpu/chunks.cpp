#include "backends/gpu/chunks.hpp"

#include "analysis/update_targets.hpp"
#include "backends/gpu/tuning.hpp"
#include "ir/item_copy.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler::gpu {
namespace {

using namespace llvm;
using Layout = SpreadLoop::Layout;

constexpr unsigned threads = tuning::spread_threads;

class Chunks {
 public:
  Chunks(TileBuilder& builder, const SpreadLoop& loop, TablePool& pool, const Table& words, unsigned first_word)
      : b_(builder), loop_(loop), places_(pool.places()), words_(words), first_word_(first_word) {
    SmallVector<Table> tables = pool.take(loop, builder);
    const Table* next = tables.begin();
    for (const Value* input : loop.inputs) tables_[input] = *next++;
    for ([[maybe_unused]] const SpreadLoop::Run& run : loop.runs) starts_.push_back(*next++);
    for (const Value* value : loop.handed) tables_[value] = *next++;
    for (const Value* store : loop.drained) tables_[store] = *next++;
    steps_ = *next;
  }
  Chunks(const Chunks&) = delete;
  Chunks& operator=(const Chunks&) = delete;
  virtual ~Chunks() = default;

  SpreadOutcome emit(Value* is_owner) {
    for (PHINode& variable : loop_.loop->getHeader()->phis())
      variables_.push_back(b_.variable(variable.getType(), variable.getName()));
    for (PHINode& result : loop_.loop->getExitBlock()->phis())
      results_.push_back(b_.variable(result.getType(), "result"));
    AllocaInst* own_steps = b_.variable(b_.getInt32(0), "own_steps");
    b_.barrier();
    b_.when(is_owner, [&] {
      b_.when(
          b_.CreateICmpULT(b_.CreateSub(loop_.steps, b_.getInt64(1)), b_.getInt64(most_steps())),
          [&] {
            b_.set(own_steps, b_.CreateTrunc(loop_.steps, b_.getInt32Ty()));
            post_inputs();
            post(b_.get(own_steps));
          },
          [&] { post_too_long(); });
    });
    own_steps_ = b_.get(own_steps);
    b_.write(steps_, b_.thread(), own_steps_);
    b_.barrier();
    arrange();
    loop_.owner_has_work ? run_with_owners() : run_without_owners();
    b_.barrier();
    return {b_.CreateIsNotNull(own_steps_), results_};
  }

 protected:
  // `first` is where a chunk starts, and `place` counts a helper's places in it.
  virtual unsigned most_steps() const = 0;
  virtual void post(Value* steps) = 0;
  virtual void post_too_long() {}
  // Sets length_ and span_, and may withdraw own_steps_.
  virtual void arrange() = 0;
  // Of the places at one step, this one deals with the values that are the same for all items.
  virtual unsigned first_at_step_of(unsigned place) const = 0;
  virtual Value* has_place(Value* first, unsigned place, bool for_any_item) = 0;
  virtual Recomputation at(Value* first, unsigned place, bool for_any_item) = 0;
  virtual Value* helpers_slot(const Value* value, Value* first, unsigned place) = 0;
  // Where in the chunk the owner's steps start, and where they end, which may be sooner.
  virtual std::pair<Value*, Value*> own_steps_in(Value* first) = 0;
  virtual Value* owners_slot(const Value* value, Value* in_chunk) = 0;

  Value* word(unsigned number) { return b_.getInt32(first_word_ + number); }
  Value* own_origin(Value* pointer) {
    Value* origin = origin_of(pointer);
    return isa<Argument>(origin) ? b_.kernel().item->getArg(cast<Argument>(origin)->getArgNo()) : origin;
  }

  using Inputs = DenseMap<const Value*, Value*>;

  Inputs read_inputs(Value* item) {
    Inputs inputs;
    for (Value* input : loop_.inputs) {
      Value* posted = b_.read(tables_[input], loop_.same_for_all.contains(input) ? b_.getInt32(0) : item);
      inputs[input] = input->getType()->isPointerTy() ? b_.CreatePtrAdd(own_origin(input), posted) : posted;
    }
    return inputs;
  }

  // Null for a value in the loop.
  Value* from_before(Value* value, const Inputs& inputs) {
    if (Value* input = inputs.lookup(value)) return input;
    return isa<Argument>(value) ? b_.kernel().item->getArg(cast<Argument>(value)->getArgNo()) : nullptr;
  }

  TileBuilder& b_;
  const SpreadLoop& loop_;
  unsigned places_;
  const Table& words_;
  Table steps_;
  SmallVector<Table> starts_;
  DenseMap<const Value*, Table> tables_;
  Value* own_steps_ = nullptr;
  Value* length_ = nullptr;  // of all chunks
  Value* span_ = nullptr;    // of one

 private:
  void post_inputs() {
    for (auto [phi, variable] : zip(loop_.loop->getHeader()->phis(), variables_))
      b_.set(variable, phi.getIncomingValueForBlock(loop_.loop->getLoopPreheader()));
    for (auto [phi, result] : zip(loop_.loop->getExitBlock()->phis(), results_))
      if (loop_.loop->isLoopInvariant(phi.getIncomingValue(0))) b_.set(result, phi.getIncomingValue(0));
    for (Value* input : loop_.inputs)
      b_.write(tables_[input], loop_.same_for_all.contains(input) ? b_.getInt32(0) : b_.thread(),
               input->getType()->isPointerTy() ? emit_offset(b_, input, own_origin(input)) : input);
  }

  // Each place has its own test, and `body` gets only the values that this place deals with.
  template <class Values>
  void for_each_place(Value* first, const Values& values,
                      function_ref<void(unsigned place, Recomputation&, Instruction&)> body) {
    for (unsigned place : seq(places_))
      for (bool is_same : {true, false}) {
        auto is_wanted = [&](const Value* value) { return loop_.same_for_all.contains(value) == is_same; };
        if (none_of(values, is_wanted) || (is_same && first_at_step_of(place) != place)) continue;
        b_.when(has_place(first, place, is_same), [&] {
          Recomputation value_of = at(first, place, is_same);
          for (const LoadInst* load : loaded_) value_of.set(load, b_.get(variable_for(*load, place)));
          for (Instruction* value : make_filter_range(values, is_wanted)) body(place, value_of, *value);
        });
      }
  }

  AllocaInst* variable_for(const Instruction& load, unsigned place) {
    AllocaInst*& variable = loads_[{&load, loop_.same_for_all.contains(&load) ? first_at_step_of(place) : place}];
    return variable = variable ? variable : b_.variable(load.getType(), "loaded");
  }

  // Nothing here waits for them, so all are under way together.
  void load(Value* first, ArrayRef<LoadInst*> loads) {
    // So that no value seems to last from the chunk before, and take a register.
    for (unsigned place : seq(places_))
      for (const LoadInst* each : loads) b_.set(variable_for(*each, place), UndefValue::get(each->getType()));
    for_each_place(first, loads, [&](unsigned place, Recomputation& value_of, Instruction& each) {
      b_.set(variable_for(each, place), value_of(&each));
    });
    append_range(loaded_, loads);
  }

  void help(Value* first) {
    load(first, loop_.later_loads);
    SmallVector<Instruction*> work;
    for (Instruction* value : loop_.handed) {
      // Such a slot is this helper's alone, so it needs no test.
      bool is_plain = isa<LoadInst>(value) && !loop_.same_for_all.contains(value);
      for (unsigned place : seq(is_plain ? places_ : 0))
        b_.write(tables_[value], helpers_slot(value, first, place), b_.get(variable_for(*value, place)));
      if (!is_plain) work.push_back(value);
    }
    append_range(work, loop_.free_stores);
    for_each_place(first, work, [&](unsigned place, Recomputation& value_of, Instruction& each) {
      Value* value = value_of(&each);
      if (!isa<StoreInst>(each)) b_.write(tables_[&each], helpers_slot(&each, first, place), value);
    });
  }

  void drain(Value* first) {
    for_each_place(first, loop_.drained, [&](unsigned place, Recomputation& value_of, Instruction& store) {
      Instruction* copy = store.clone();
      copy->setOperand(0, b_.read(tables_[&store], helpers_slot(&store, first, place)));
      copy->setOperand(1, value_of(store.getOperand(1)));
      b_.Insert(copy);
    });
  }

  SmallVector<Value*> read_handed(Value* in_chunk) {
    return map_to_vector(loop_.handed,
                         [&](const Value* value) { return b_.read(tables_[value], owners_slot(value, in_chunk)); });
  }

  // A copy of the loop's blocks, without its way back. Unless `counts` holds, it leaves the variables as they are.
  void take_step(Value* in_chunk, ArrayRef<Value*> handed, Value* counts) {
    const Loop& loop = *loop_.loop;
    Instruction* next = &*b_.GetInsertPoint();
    ValueToValueMapTy copies;
    SmallVector<BasicBlock*> blocks;
    for (BasicBlock* block : loop.blocks())
      if (block != loop.getLoopLatch() || block == loop.getExitingBlock())
        copies[block] = blocks.emplace_back(CloneBasicBlock(block, copies, "", b_.GetInsertBlock()->getParent()));
    auto replace = [&](const Value* original, Value* value) {
      cast<Instruction>(copies[original])->eraseFromParent();
      copies[original] = value;
    };
    for (auto [phi, variable] : zip(loop.getHeader()->phis(), variables_)) replace(&phi, b_.get(variable));
    for (auto [original, value] : zip(loop_.handed, handed)) replace(original, value);
    for (const Instruction* store : concat<StoreInst* const>(loop_.free_stores, loop_.drained))
      cast<Instruction>(copies[store])->eraseFromParent();

    BasicBlock* before = b_.GetInsertBlock();
    BasicBlock* after = before->splitBasicBlock(next, "stepped");
    before->getTerminator()->setSuccessor(0, blocks.front());
    auto* last = cast<BasicBlock>(copies[loop.getExitingBlock()]);
    last->getTerminator()->eraseFromParent();
    BranchInst::Create(after, last);
    remapInstructionsInBlocks(blocks, copies);

    b_.SetInsertPoint(next);
    auto copy_of = [&](Value* original) { return copies.count(original) != 0 ? &*copies[original] : original; };
    auto update = [&](AllocaInst* variable, Value* original) {
      b_.set(variable, b_.CreateSelect(counts, copy_of(original), b_.get(variable)));
    };
    for (StoreInst* store : loop_.drained)
      b_.write(tables_[store], owners_slot(store, in_chunk), copy_of(store->getValueOperand()));
    for (auto [phi, variable] : zip(loop.getHeader()->phis(), variables_))
      update(variable, phi.getIncomingValueForBlock(loop.getLoopLatch()));
    for (auto [phi, result] : zip(loop.getExitBlock()->phis(), results_))
      if (!loop.isLoopInvariant(phi.getIncomingValue(0))) update(result, phi.getIncomingValue(0));
  }

  // The tables are read before the first of the steps waits for them. With `is_own`, steps that fail it are skipped.
  void take_steps(Value* first, unsigned count, function_ref<Value*(Value*)> is_own = nullptr) {
    auto handed = map_to_vector<4>(seq(count), [&](unsigned number) { return read_handed(b_.plus(first, number)); });
    for (unsigned number : seq(count)) {
      Value* step = b_.plus(first, number);
      Value* counts = is_own ? is_own(step) : b_.getTrue();
      if (!is_own || loop_.owner_is_harmless)
        take_step(step, handed[number], counts);
      else
        b_.when(counts, [&] { take_step(step, handed[number], b_.getTrue()); });
    }
  }

  // By long blocks where those fit, and else by short ones. Both are aligned, so that the tables are read widely.
  void take_own_steps(Value* first) {
    unsigned bytes = 0;
    for (const Value* value : loop_.handed) bytes += std::max(Table::size_of(*value->getType()), 4U);
    unsigned long_block = bit_floor(std::clamp(std::min(tuning::owner_block_bytes / std::max(bytes, 4U),
                                                        tuning::max_owner_block_cost / (loop_.owner_cost + 1)),
                                               1U, tuning::longest_owner_block));
    unsigned short_block = std::min({long_block, places_, 4U});
    auto [start, end] = own_steps_in(first);
    auto is_own = [&, start = start, end = end](Value* step) {
      return b_.CreateICmpULT(b_.CreateSub(step, start), b_.CreateSub(end, start));
    };
    AllocaInst* block = b_.variable(b_.over(start, short_block), "block");
    auto next_step = [&] { return b_.times(b_.get(block), short_block); };
    auto take_blocks = [&](Value* count, unsigned steps, function_ref<Value*(Value*)> test) {
      b_.when(b_.CreateICmpSGT(count, b_.getInt32(0)), [&] {
        b_.repeat(count, 1, [&](Value*) {
          take_steps(next_step(), steps, test);
          b_.set(block, b_.plus(b_.get(block), steps / short_block));
        });
      });
    };
    b_.when(b_.CreateICmpSGT(end, start), [&, start = start, end = end] {
      auto left = [&] { return b_.most(b_.CreateNSWSub(end, next_step()), b_.getInt32(0)); };
      if (!isa<Constant>(start))
        take_blocks(b_.CreateZExt(b_.CreateICmpNE(next_step(), start), b_.getInt32Ty()), short_block, is_own);
      if (long_block > short_block) take_blocks(b_.over(left(), long_block), long_block, nullptr);
      take_blocks(b_.over(b_.plus(left(), short_block - 1), short_block), short_block, is_own);
    });
  }

  void for_each_chunk(Value* end, function_ref<void(Value* first)> body) {
    b_.when(b_.CreateIsNotNull(length_), [&] {
      b_.repeat(b_.CreateUDiv(b_.CreateAdd(end, b_.CreateSub(span_, b_.getInt32(1))), span_), 1,
                [&](Value* chunk) { body(b_.CreateMul(chunk, span_)); });
    });
  }

  void run_without_owners() {
    for_each_chunk(length_, [&](Value* first) {
      load(first, loop_.first_loads);
      help(first);
    });
  }

  // The owners are one chunk behind, so there is one more round than there are chunks.
  void run_with_owners() {
    for_each_chunk(b_.plus(length_, span_), [&](Value* first) {
      Value *is_later = b_.CreateIsNotNull(first), *before = b_.CreateNSWSub(first, span_);
      load(first, loop_.first_loads);
      b_.when(is_later, [&] {
        take_own_steps(before);
        b_.barrier();
        drain(before);
      });
      help(first);
      b_.barrier();
    });
  }

  unsigned first_word_;
  SmallVector<AllocaInst*> variables_, results_;
  SmallVector<const LoadInst*> loaded_;  // for the chunk that is being filled
  DenseMap<std::pair<const Instruction*, unsigned>, AllocaInst*> loads_;
};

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
  bool is_along_steps() const { return loop_.layout == Layout::along_steps; }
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

SpreadOutcome emit_chunks(TileBuilder& builder, const SpreadLoop& loop, TablePool& pool, const Table& words,
                          unsigned first_word, Value* is_owner) {
  return loop.layout == Layout::joined ? JoinedChunks(builder, loop, pool, words, first_word).emit(is_owner)
                                       : EvenChunks(builder, loop, pool, words, first_word).emit(is_owner);
}

}  // namespace lambent::compiler::gpu
