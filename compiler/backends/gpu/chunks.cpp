#include "backends/gpu/chunks.hpp"

#include "backends/gpu/tuning.hpp"
#include "ir/item_copy.hpp"
#include "analysis/update_targets.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler::gpu {
namespace {

using namespace llvm;
using Layout = SpreadLoop::Layout;

constexpr unsigned threads = tuning::spread_threads;

// After each item's steps, so that the owners' wide reads fall in different banks.
unsigned padding_of(const Type& type) { return std::max(tuning::access_width / Table::size_of(type), 1U); }

unsigned parts_of(unsigned places) { return std::clamp(places / 2, 1U, tuning::spread_parts); }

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
    for (PHINode& result : loop_.loop->getExitBlock()->phis()) results_.push_back(b_.variable(result.getType(), "result"));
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
  // `first` is where a chunk starts, and `place` counts a helper's places in it. Those fall into parts, each of which
  // nearly always exists as a whole or not at all.
  virtual unsigned places_in_part() const = 0;
  virtual unsigned most_steps() const = 0;
  virtual void post(Value* steps) = 0;
  virtual void post_too_long() {}
  // Sets length_ and span_, and may withdraw own_steps_.
  virtual void arrange() = 0;
  virtual Value* has_whole_part(Value* first, unsigned first_place) = 0;
  virtual Value* has_broken_part(Value* first) = 0;
  virtual Value* is_in_broken_part(Value* first, Value* place) = 0;
  virtual Recomputation at(Value* first, Value* place) = 0;
  virtual Value* helpers_slot(const Value* value, Value* place) = 0;
  virtual void take_own_steps(Value* first) = 0;
  virtual Value* owners_slot(const Value* value, Value* in_chunk) = 0;

  Value* word(unsigned number) { return b_.getInt32(first_word_ + number); }
  Value* own_origin(Value* pointer) {
    Value* origin = origin_of(pointer);
    return isa<Argument>(origin) ? b_.kernel().item->getArg(cast<Argument>(origin)->getArgNo()) : origin;
  }

  // For a value from before the loop. Null for one in it.
  Value* read_input(Value* value, Value* item) {
    if (!loop_.inputs.contains(value))
      return isa<Argument>(value) ? b_.kernel().item->getArg(cast<Argument>(value)->getArgNo()) : nullptr;
    Value* posted = b_.read(tables_[value], loop_.same_for_all.contains(value) ? b_.getInt32(0) : item);
    return value->getType()->isPointerTy() ? b_.CreatePtrAdd(own_origin(value), posted) : posted;
  }

  SmallVector<Value*> read_handed(Value* in_chunk) {
    return map_to_vector(loop_.handed, [&](const Value* value) { return b_.read(tables_[value], owners_slot(value, in_chunk)); });
  }
  bool is_busy() const { return loop_.owner_cost > tuning::busy_step_cost; }

  // A copy of the loop's blocks, without its way back.
  void take_step(Value* in_chunk, ArrayRef<Value*> handed) {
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
    for (StoreInst* store : loop_.drained)
      b_.write(tables_[store], owners_slot(store, in_chunk), copy_of(store->getValueOperand()));
    for (auto [phi, variable] : zip(loop.getHeader()->phis(), variables_))
      b_.set(variable, copy_of(phi.getIncomingValueForBlock(loop.getLoopLatch())));
    for (auto [phi, result] : zip(loop.getExitBlock()->phis(), results_))
      if (!loop.isLoopInvariant(phi.getIncomingValue(0))) b_.set(result, copy_of(phi.getIncomingValue(0)));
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

  // Straight code for each whole part.
  void for_whole_parts(Value* first, function_ref<void(iota_range<unsigned> places)> body) {
    for (unsigned place = 0; place < places_; place += places_in_part())
      b_.when(has_whole_part(first, place), [&] { body(seq(place, place + places_in_part())); });
  }

  void for_other_places(Value* first, function_ref<void(Value* place)> body) {
    b_.when(has_broken_part(first), [&] {
      b_.repeat(b_.getInt32(places_), 1, [&](Value* place) { b_.when(is_in_broken_part(first, place), [&] { body(place); }); });
    });
  }

  AllocaInst* early(unsigned place, unsigned load) const { return early_[place * loop_.first_loads.size() + load]; }

  void load_early(Value* first) {
    // So that no value seems to last from the chunk before, and take a register.
    for (AllocaInst* variable : early_) b_.set(variable, UndefValue::get(variable->getAllocatedType()));
    for_whole_parts(first, [&](iota_range<unsigned> places) {
      for (unsigned place : places) {
        Recomputation value_of = at(first, b_.getInt32(place));
        for (auto [number, load] : enumerate(loop_.first_loads)) b_.set(early(place, number), value_of(load));
      }
    });
  }

  // All loads come before any store. Places that are constants have made their first ones early.
  void fill(Value* first, ArrayRef<Value*> places) {
    SmallVector<Instruction*> stores;
    SmallVector<std::tuple<const Value*, Value*, Value*>> handed;
    for (Value* place : places) {
      Recomputation value_of = at(first, place);
      for (auto [number, load] : enumerate(loop_.first_loads))
        if (const auto* known = dyn_cast<ConstantInt>(place)) value_of.set(load, b_.get(early(known->getZExtValue(), number)));
      for (Instruction* value : loop_.handed) handed.emplace_back(value, place, value_of(value));
      for (StoreInst* store : loop_.free_stores)
        for (Use& operand : stores.emplace_back(store->clone())->operands()) operand = value_of(operand);
    }
    for (auto [original, place, value] : handed) b_.write(tables_[original], helpers_slot(original, place), value);
    for (Instruction* store : stores) b_.Insert(store);
  }

  void help(Value* first) {
    for_whole_parts(first, [&](iota_range<unsigned> places) {
      fill(first, map_to_vector(places, [&](unsigned place) -> Value* { return b_.getInt32(place); }));
    });
    for_other_places(first, [&](Value* place) { fill(first, place); });
  }

  void drain(Value* first) {
    auto one = [&](Value* place) {
      Recomputation value_of = at(first, place);
      for (StoreInst* store : loop_.drained) {
        Instruction* copy = store->clone();
        copy->setOperand(0, b_.read(tables_[store], helpers_slot(store, place)));
        copy->setOperand(1, value_of(store->getPointerOperand()));
        b_.Insert(copy);
      }
    };
    for_whole_parts(first, [&](iota_range<unsigned> places) { for (unsigned place : places) one(b_.getInt32(place)); });
    for_other_places(first, one);
  }

  void for_each_chunk(Value* end, function_ref<void(Value* first)> body) {
    for ([[maybe_unused]] unsigned place : seq(places_))
      for (const LoadInst* load : loop_.first_loads) early_.push_back(b_.variable(load->getType(), "early"));
    b_.when(b_.CreateIsNotNull(length_), [&] {
      b_.repeat(b_.CreateUDiv(b_.CreateAdd(end, b_.CreateSub(span_, b_.getInt32(1))), span_), 1,
                [&](Value* chunk) { body(b_.times(chunk, span_)); });
    });
  }

  void run_without_owners() {
    for_each_chunk(length_, [&](Value* first) {
      load_early(first);
      help(first);
    });
  }

  // The owners are one chunk behind, so there is one more round than there are chunks.
  void run_with_owners() {
    for_each_chunk(b_.plus(length_, span_), [&](Value* first) {
      Value *is_later = b_.CreateIsNotNull(first), *before = b_.CreateNSWSub(first, span_);
      load_early(first);
      b_.when(is_later, [&] {
        take_own_steps(before);
        b_.barrier();
        if (!loop_.drained.empty()) drain(before);
      });
      help(first);
      b_.barrier();
    });
  }

  unsigned first_word_;
  SmallVector<AllocaInst*> variables_, results_, early_;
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
    Value* lanes_log2 = is_along_steps() ? b_.CreateSub(span_log2, b_.getInt32(Log2_32(parts()))) : items_log2;
    lanes_ = b_.CreateShl(b_.getInt32(1), lanes_log2);
    lane_ = b_.CreateAnd(b_.thread(), b_.CreateSub(lanes_, b_.getInt32(1)));
    first_place_ = b_.times(b_.CreateLShr(b_.thread(), lanes_log2), is_along_steps() ? places_in_part() : places_);
    fewest_ = longest_ = b_.read(steps_, item_at(b_.getInt32(0)));
    for (unsigned place = 1; is_along_steps() && place < places_in_part(); ++place) {
      Value* steps = b_.read(steps_, item_at(b_.getInt32(place)));
      fewest_ = b_.least(fewest_, steps);
      longest_ = b_.most(longest_, steps);
    }
  }

  // Along the steps, a part is one step of some items. Along the items, it is some steps of one.
  bool is_along_steps() const { return loop_.layout == Layout::along_steps; }
  unsigned parts() const { return parts_of(places_); }
  unsigned places_in_part() const override { return places_ / parts(); }
  Value* item_at(Value* place) { return is_along_steps() ? b_.plus(first_place_, b_.modulo(place, places_in_part())) : lane_; }
  Value* in_chunk_at(Value* place) {
    return is_along_steps() ? b_.plus(lane_, b_.times(b_.over(place, places_in_part()), lanes_)) : b_.plus(first_place_, place);
  }
  Value* is_below(Value* first, Value* place, Value* steps) { return b_.CreateICmpSLT(b_.plus(first, in_chunk_at(place)), steps); }
  Value* is_whole(Value* first, Value* place) { return is_below(first, b_.CreateOr(place, places_in_part() - 1), fewest_); }

  Value* has_whole_part(Value* first, unsigned first_place) override { return is_whole(first, b_.getInt32(first_place)); }
  Value* has_broken_part(Value* first) override {
    Value* can_break = is_along_steps() ? b_.CreateICmpNE(fewest_, longest_) : b_.CreateIsNotNull(b_.modulo(fewest_, places_in_part()));
    return b_.CreateAnd({can_break, is_below(first, b_.getInt32(0), longest_), b_.CreateNot(is_whole(first, b_.getInt32(places_ - 1)))});
  }
  Value* is_in_broken_part(Value* first, Value* place) override {
    return b_.CreateAnd(is_below(first, place, b_.read(steps_, item_at(place))), b_.CreateNot(is_whole(first, place)));
  }

  Recomputation at(Value* first, Value* place) override {
    Value *item = item_at(place), *step = b_.plus(first, in_chunk_at(place));
    return {b_, [this, item, step](Value* value, Recomputation& self) {
              return loop_.counters.contains(value) ? loop_.counters.emit(b_, value, step, self) : read_input(value, item);
            }};
  }

  Value* slot(const Value* value, Value* item, Value* in_chunk) {
    if (loop_.same_for_all.contains(value)) return in_chunk;
    return b_.plus(b_.times(item, b_.plus(span_, padding_of(*tables_[value].type))), in_chunk);
  }
  Value* helpers_slot(const Value* value, Value* place) override { return slot(value, item_at(place), in_chunk_at(place)); }
  Value* owners_slot(const Value* value, Value* in_chunk) override { return slot(value, b_.thread(), in_chunk); }
  void take_own_steps(Value* first) override {
    Value* count = b_.least(b_.CreateNSWSub(own_steps_, first), span_);
    b_.when(b_.CreateICmpSGT(count, b_.getInt32(0)), [&] {
      b_.repeat(count, is_busy() ? 2 : tuning::owner_unrolling, [&](Value* step) { take_step(step, read_handed(step)); });
    });
  }

  Value *lanes_ = nullptr, *lane_ = nullptr, *first_place_ = nullptr;
  Value *fewest_ = nullptr, *longest_ = nullptr;  // of the steps of this helper's items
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
    b_.repeat_while([&] { return b_.CreateAnd(is_there(), b_.CreateIsNull(b_.read(steps_, b_.modulo(b_.get(next), threads)))); },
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
    Value* first_item = b_.CreateSub(b_.getInt32(threads - 1), b_.read(words_, word(first_from_end)));
    for (const Table& starts : starts_) first_starts_.push_back(b_.read(starts, first_item));
    Value* distance = b_.CreateSub(b_.read(starts_[0], b_.thread()), first_starts_[0]);
    own_start_ = b_.CreateSelect(b_.CreateIsNull(own_steps_), b_.getInt32(0),
                                 b_.CreateTrunc(b_.CreateUDiv(distance, b_.getInt64(loop_.runs[0].stride)), b_.getInt32Ty()));
  }

  // A place beyond the end repeats the last, which only reads.
  unsigned places_in_part() const override { return places_; }
  Value* has_whole_part(Value* first, unsigned) override { return b_.CreateICmpSLT(b_.plus(first, b_.thread()), length_); }
  Value* has_broken_part(Value*) override { return b_.getFalse(); }
  Value* is_in_broken_part(Value*, Value*) override { return b_.getFalse(); }

  Recomputation at(Value* first, Value* place) override {
    Value* position = b_.least(b_.plus(first, helpers_slot(nullptr, place)), b_.CreateSub(length_, b_.getInt32(1)));
    return {b_, [this, position](Value* value, Recomputation&) -> Value* {
              for (auto [run, start] : zip(loop_.runs, first_starts_)) {
                if (run.load != value) continue;
                Instruction* copy = run.load->clone();
                copy->setOperand(0, b_.CreatePtrAdd(b_.CreatePtrAdd(own_origin(run.load->getPointerOperand()), start),
                                                    bytes_of(position, run)));
                return b_.Insert(copy);
              }
              return read_input(value, nullptr);
            }};
  }

  Value* helpers_slot(const Value*, Value* place) override { return b_.plus(b_.thread(), b_.times(place, threads)); }
  Value* owners_slot(const Value*, Value* in_chunk) override { return in_chunk; }
  // The tables are what binds, so an owner reads them by whole aligned blocks, and skips the steps that are not its own.
  void take_own_steps(Value* first) override {
    unsigned block = is_busy() ? 1 : tuning::knob("K_BLOCK", 4);
    Value *begin = b_.CreateNSWSub(own_start_, first), *start = b_.most(begin, b_.getInt32(0));
    Value* count = b_.CreateNSWSub(b_.least(b_.CreateNSWAdd(begin, own_steps_), span_), start);
    b_.when(b_.CreateICmpSGT(count, b_.getInt32(0)), [&] {
      Value* first_block = b_.over(start, block);
      Value* blocks = b_.CreateSub(b_.over(b_.plus(b_.plus(start, count), block - 1), block), first_block);
      b_.repeat(blocks, tuning::knob("K_BLOCKS", 2), [&](Value* number) {
        auto step_at = [&](unsigned position) { return b_.plus(b_.times(b_.plus(first_block, number), block), position); };
        auto handed = map_to_vector<4>(seq(block), [&](unsigned position) { return read_handed(step_at(position)); });
        for (unsigned position : seq(block))
          b_.when(b_.CreateICmpULT(b_.CreateSub(step_at(position), start), count), [&] { take_step(step_at(position), handed[position]); });
      });
    });
  }

  SmallVector<Value*> first_starts_;
  Value* own_start_ = nullptr;
};

}  // namespace

TablePool::TablePool(ArrayRef<SpreadLoop> loops, unsigned places) : places_(places), loop_count_(loops.size()) {
  for (const SpreadLoop& loop : loops) {
    std::map<Kind, std::size_t> counts;
    for (const Kind& kind : needs_of(loop)) tables_[kind].resize(std::max(tables_[kind].size(), ++counts[kind]));
  }
}

SmallVector<TablePool::Kind> TablePool::needs_of(const SpreadLoop& loop) const {
  LLVMContext& context = loop.steps->getContext();
  SmallVector<Kind> needs;
  for (const Value* input : loop.inputs)
    needs.emplace_back(input->getType()->isPointerTy() ? Type::getInt64Ty(context) : input->getType(),
                       loop.same_for_all.contains(input) ? 1 : threads);
  needs.append(loop.runs.size(), {Type::getInt64Ty(context), threads});
  auto for_all_steps = [&](Type* type) {
    return Kind(type, threads * (places_ + (loop.layout == Layout::joined ? 0 : padding_of(*type))));
  };
  for (const Value* value : loop.handed)
    needs.push_back(loop.same_for_all.contains(value) ? Kind(value->getType(), threads * parts_of(places_)) : for_all_steps(value->getType()));
  for (const StoreInst* store : loop.drained) needs.push_back(for_all_steps(store->getValueOperand()->getType()));
  needs.emplace_back(Type::getInt32Ty(context), threads);
  return needs;
}

unsigned TablePool::fewest_items() const { return places_ / parts_of(places_); }

unsigned TablePool::bytes() const {
  unsigned bytes = alignTo(4 * words_for_a_loop * loop_count_, tuning::access_width);
  for (const auto& [kind, tables] : tables_)
    bytes += tables.size() * alignTo(std::uint64_t{kind.second} * Table::size_of(*kind.first), tuning::access_width);
  return bytes;
}

SmallVector<Table> TablePool::take(const SpreadLoop& loop, TileBuilder& builder) {
  std::map<Kind, unsigned> taken;
  return map_to_vector(needs_of(loop), [&](const Kind& kind) {
    Table& table = tables_[kind][taken[kind]++];
    if (!table.memory) table = builder.add_table(kind.first, kind.second, kind.second > threads ? "steps" : "posted");
    return table;
  });
}

SpreadOutcome emit_chunks(TileBuilder& builder, const SpreadLoop& loop, TablePool& pool, const Table& words,
                          unsigned first_word, Value* is_owner) {
  return loop.layout == Layout::joined ? JoinedChunks(builder, loop, pool, words, first_word).emit(is_owner)
                                       : EvenChunks(builder, loop, pool, words, first_word).emit(is_owner);
}

}  // namespace lambent::compiler::gpu
