#include "analysis/strides.hpp"
#include "backends/gpu/lockstep.hpp"
#include "backends/gpu/loop_phases.hpp"
#include "backends/gpu/rewrites.hpp"
#include "backends/gpu/tuning.hpp"
#include "backends/gpu/window.hpp"
#include "ir/target.hpp"
#include "optimize/straight_code.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>

namespace lambent::compiler::gpu {
namespace {

using namespace llvm;

// How many neighbours a thread has room for, or 0.
unsigned choose_lanes(const ItemLoop& loop, const Window& window, unsigned threads, unsigned most) {
  SmallVector<Type*> types = map_to_vector(window.sliding, [](const Value* value) { return value->getType(); });
  for (const LoopVariable& variable : window.variables(loop)) types.push_back(variable.type());
  unsigned bytes = window.tests.size(), cost = window.cost();
  for (const Type* type : types) bytes += Table::size_of(*type);
  if (cost == 0 || !all_of(types, [](const Type* type) { return Table::can_hold(*type); })) return 0;
  for (unsigned lanes = most; lanes >= tuning::fewest_window_lanes; lanes -= 2)
    if (lanes * cost <= tuning::max_window_cost && lanes * bytes <= tuning::window_bytes &&
        (bytes + 2) * (threads * lanes + tuning::window_steps) <= tuning::max_local_bytes)
      return lanes;
  return 0;
}

// Whether a branch on the way to the loop may part the items of a line.
bool some_may_skip(const ItemLoop& loop, unsigned across) {
  return any_of(*loop.body->getParent(), [&](const BasicBlock& block) {
    const Instruction* end = block.getTerminator();
    return &block != loop.body && end->getNumSuccessors() > 1 &&
           (loop.sources_of(end->getOperand(0)) >> across & 1) != 0 && isPotentiallyReachable(&block, loop.body);
  });
}

// A tile is a piece of a line of items. Their positions count in the direction of the slide, so that an item needs, at
// a step, the values at its position plus that step. A thread goes through these phases:
//   1. Items that lie apart run up to the loop, without their stores, and post what they start it with.
//   2. The group stages the values for a chunk of steps. The thread takes neighbouring items through those, with the
//      window in registers. An item that is not live computes what no one reads.
//   3. The first items run again, without the loop.
class SlidingWindow {
 public:
  SlidingWindow(Candidate& candidate, const ItemLoop& loop, const Window& window)
      : has_gaps_(some_may_skip(loop, candidate.tiled.plan.across)),
        b_(candidate),
        loop_(loop),
        window_(window),
        variables_(window.variables(loop)),
        across_(b_.plan().across),
        threads_(b_.plan().threads),
        extent_(b_.plan().extents[across_]),
        lanes_(extent_ / threads_) {}

  void build() {
    b_.keep_resident(tuning::resident_in_windows);
    if (has_gaps_) is_live_ = b_.add_table(b_.getInt1Ty(), extent_, "is_live");
    for (const LoopVariable& variable : variables_) posted_.push_back(b_.add_table(variable.type(), extent_, "posted"));
    append_range(sliding_, window_.sliding);
    append_range(sliding_, make_first_range(window_.tests));
    for (const Value* value : sliding_)
      staged_.push_back(b_.add_table(value->getType(), extent_ + tuning::window_steps, "staged"));
    if (has_gaps_ || !window_.tests.empty()) {
      flags_ = b_.add_table(b_.getInt32Ty(), flag_count, "flags");
      b_.when(b_.CreateICmpULT(b_.thread(), b_.getInt32(flag_count)),
              [&] { b_.write(flags_, b_.thread(), b_.getInt32(0)); });
      b_.barrier();
    }
    b_.when(run_up_to_loop(), [&] { run_loop(); });
    run_spaced_items(copy_without_loop(loop_, variables_), nullptr);
    b_.finish();
  }

 private:
  using Known = DenseMap<const Value*, Value*>;

  // Of the group.
  enum Flag : unsigned { has_live_item, has_gap, has_unlikely_answer, flag_count };
  Value* is_raised(Flag flag) { return b_.CreateIsNotNull(b_.read(flags_, b_.getInt32(flag))); }
  void raise_if(Value* condition, Flag flag) {
    b_.when(condition, [&] { b_.write(flags_, b_.getInt32(flag), b_.getInt32(1)); });
  }

  // Turns a place in the tile into a position, or the reverse.
  Value* mirrored(Value* place) {
    return window_.runs_backwards ? b_.CreateSub(b_.getInt32(extent_ - 1), place, "", true, true) : place;
  }
  Value* spaced(Value* lane) { return b_.plus(b_.thread(), b_.times(lane, threads_)); }
  Value* neighbouring(unsigned lane) { return b_.plus(b_.times(b_.thread(), lanes_), lane); }
  Value* exists_at(Value* position) { return b_.CreateICmpSLT(mirrored(position), b_.left(across_)); }
  Value* is_live(Value* position) { return b_.CreateLogicalAnd(exists_at(position), b_.read(is_live_, position)); }
  // Few tiles have a gap, and only those must ask for each item.
  Value* unless_gaps(Value* usual, function_ref<Value*()> among_gaps) {
    if (!has_gaps_) return usual;
    AllocaInst* answer = b_.variable(usual, "answer");
    b_.when(is_raised(has_gap), [&] { b_.set(answer, among_gaps()); });
    return b_.get(answer);
  }
  Recomputation values_of(Value* position, Value* step) {
    SmallVector<Value*> arguments = b_.arguments();
    arguments[b_.argument_of(across_)] = b_.index_at(across_, mirrored(position));
    return at_step(b_, loop_, step, std::move(arguments));
  }
  Value* later(Value* first_step, Value* steps) {
    return b_.CreateAdd(first_step, b_.CreateZExt(steps, b_.getInt64Ty()));
  }

  // A phase's further arguments are the posted variables.
  void run_spaced_items(Function& phase, function_ref<void(Value* lane, Value* result)> take_result) {
    const unsigned own_arguments = b_.item().arg_size();
    SmallVector<unsigned> differing{b_.argument_of(across_)};
    append_range(differing, seq<unsigned>(own_arguments, phase.arg_size()));
    b_.simplify(phase);
    SmallVector<Value*> arguments = b_.arguments();
    arguments.resize(phase.arg_size());
    auto exists = [&](Value* lane) { return b_.CreateICmpSLT(spaced(lane), b_.left(across_)); };
    auto own_argument = [&](unsigned argument, Value* lane) {
      return argument < own_arguments ? b_.index_at(across_, spaced(lane))
                                      : b_.read(posted_[argument - own_arguments], mirrored(spaced(lane)));
    };
    Lockstep(phase, differing).emit(b_, {lanes_, arguments, exists, own_argument, take_result});
  }

  static bool is_computed(const LoopVariable& variable) { return variable.first && !isa<Constant>(variable.first); }

  // Returns whether any of the tile's items gets there.
  Value* run_up_to_loop() {
    SmallVector<Value*> firsts;
    SmallVector<Table> tables;
    for (auto [variable, table] : zip(variables_, posted_))
      if (is_computed(variable)) firsts.push_back(variable.first), tables.push_back(table);
    Function& phase = copy_up_to_loop(loop_, firsts);
    if (has_gaps_ || !firsts.empty()) {
      AllocaInst *any_is_live = b_.variable(b_.getFalse(), "any_is_live"),
                 *all_are_live = b_.variable(b_.getTrue(), "all_are_live");
      run_spaced_items(phase, [&](Value* lane, Value* result) {
        Value *position = mirrored(spaced(lane)), *gets_there = b_.CreateExtractValue(result, 0);
        b_.set(any_is_live, b_.CreateOr(b_.get(any_is_live), gets_there));
        b_.set(all_are_live, b_.CreateAnd(b_.get(all_are_live), gets_there));
        if (has_gaps_) b_.write(is_live_, position, gets_there);
        for (auto [number, table] : enumerate(tables))
          b_.write(table, position, b_.CreateExtractValue(result, number + 1));
      });
      if (has_gaps_) {
        raise_if(b_.get(any_is_live), has_live_item);
        raise_if(b_.CreateNot(b_.get(all_are_live)), has_gap);
      }
      b_.barrier();
    }
    return has_gaps_ ? is_raised(has_live_item) : b_.CreateExtractValue(b_.run_inline(phase, b_.arguments()), 0);
  }

  // Each value is computed as a live item does at one of these steps, so nothing else is read.
  void stage(Value* first_step, Value* steps) {
    AllocaInst* is_unlikely = b_.variable(b_.getFalse(), "is_unlikely");
    auto write = [&](Value* position, ArrayRef<Value*> values) {
      for (auto [table, value] : zip(staged_, values)) b_.write(table, position, value);
      for (auto [likely, answer] : zip(make_second_range(window_.tests), values.take_back(window_.tests.size())))
        b_.set(is_unlikely, b_.CreateOr(b_.get(is_unlikely), b_.CreateXor(b_.CreateFreeze(answer), likely ? 1 : 0)));
    };
    auto compute = [&](Value* position, Value* step) {
      Recomputation values = values_of(position, step);
      return map_to_vector(sliding_, std::ref(values));
    };
    auto positions = map_to_vector(seq(lanes_), [&](unsigned lane) { return spaced(b_.getInt32(lane)); });
    Value* all_live = unless_gaps(exists_at(window_.runs_backwards ? positions.front() : positions.back()), [&] {
      return b_.CreateAnd(map_to_vector(positions, [&](Value* position) { return is_live(position); }));
    });
    b_.when(all_live, [&] {
      auto loaded = map_to_vector(positions, [&](Value* position) { return compute(position, first_step); });
      for (auto [position, values] : zip(positions, loaded)) write(position, values);
    });
    Value *one = b_.getInt32(1), *last_item = mirrored(b_.CreateSub(b_.left(across_), one));
    Value* lowest = window_.runs_backwards ? last_item : b_.getInt32(0);
    Value* highest = window_.runs_backwards ? b_.getInt32(extent_ - 1) : last_item;
    Value* first = b_.plus(b_.thread(), b_.CreateSelect(all_live, b_.getInt32(extent_), b_.getInt32(0)));
    BranchInst* back_edge = b_.for_each(first, b_.plus(highest, steps), b_.getInt32(threads_), [&](Value* position) {
      Value* farthest = b_.most(b_.CreateNSWSub(b_.plus(position, 1), steps), lowest);
      AllocaInst* reader = b_.variable(b_.least(position, highest), "reader");
      auto is_in_reach = [&] { return b_.CreateICmpSGE(b_.get(reader), farthest); };
      auto skips_loop = [&] { return b_.CreateNot(b_.read(is_live_, b_.most(b_.get(reader), lowest))); };
      if (has_gaps_)
        b_.repeat_while([&] { return b_.CreateAnd(is_in_reach(), skips_loop()); },
                        [&] { b_.set(reader, b_.CreateSub(b_.get(reader), one)); });
      b_.when(is_in_reach(), [&] {
        write(position, compute(b_.get(reader), later(first_step, b_.CreateSub(position, b_.get(reader)))));
      });
    });
    back_edge->setMetadata(LLVMContext::MD_loop, make_loop_hints(b_.getContext(), {{"llvm.loop.unroll.disable"}}));
    if (!window_.tests.empty()) raise_if(b_.get(is_unlikely), has_unlikely_answer);
  }

  // A load under a guard is made if any live item makes it. `answers` has a bit for each.
  Value* load_for_any(LoadInst& load, Value* answers, Recomputation& shared) {
    auto& choice = *cast<SelectInst>(load.getPointerOperand());
    const bool loads_if = choice.getTrueValue() == look_through_guard(&choice).address;
    Value* wanting = loads_if ? answers : b_.CreateNot(answers);
    Value* is_wanted = b_.CreateIsNotNull(isa<Constant>(wanting) ? wanting : b_.CreateAnd(wanting, live_lanes_));
    Instruction* copy = load.clone();
    copy->setOperand(0, b_.CreateSelect(b_.CreateICmpEQ(is_wanted, b_.getInt1(loads_if)), shared(choice.getTrueValue()),
                                        shared(choice.getFalseValue())));
    return b_.Insert(copy);
  }

  // The window has a variable for each number of each lane, and for each test a word with a bit for each lane.
  void take_steps(Value* first_step, Value* steps, bool has_likely_answers) {
    const unsigned last = lanes_ - 1;
    const ArrayRef<Table> tables_of_tests = ArrayRef(staged_).take_back(window_.tests.size());
    auto read_bit = [&](const Table& table, Value* position, unsigned lane) {
      return b_.CreateShl(b_.CreateZExt(b_.read(table, position), b_.getInt32Ty()), lane);
    };
    auto numbers = map_to_vector(ArrayRef(staged_).take_front(window_.sliding.size()), [&](const Table& table) {
      return map_to_vector(seq(last),
                           [&](unsigned lane) { return b_.variable(b_.read(table, neighbouring(lane)), "window"); });
    });
    auto words = map_to_vector(tables_of_tests, [&](const Table& table) {
      auto bits = map_to_vector(seq(last), [&](unsigned lane) { return read_bit(table, neighbouring(lane), lane); });
      return b_.variable(b_.CreateOr(bits), "answers");
    });
    // These advance as in the item, and so keep its promise not to wrap.
    Recomputation at_start = values_of(live_position_, first_step);
    auto counters =
        map_to_vector(window_.counters, [&](PHINode* phi) { return b_.variable(at_start(phi), "counter"); });

    auto step = [&](Value* in_chunk) {
      Value* newest = b_.plus(neighbouring(last), in_chunk);
      SmallVector<Known, 0> known(lanes_);
      for (auto [number, table, window] : zip(window_.sliding, staged_, numbers)) {
        for (unsigned lane : seq(last)) known[lane][number] = b_.get(window[lane]);
        known[last][number] = b_.read(table, newest);
        for (unsigned lane : seq(last)) b_.set(window[lane], known[lane + 1][number]);
      }
      Known answers;
      for (auto [test, table, word] : zip(window_.tests, tables_of_tests, words)) {
        Value* bits = answers[test.first] = has_likely_answers
                                                ? b_.getInt32(test.second ? ~0U : 0)
                                                : b_.CreateOr(b_.get(word), read_bit(table, newest, last));
        b_.set(word, b_.CreateLShr(bits, 1));
        for (unsigned lane : seq(lanes_)) known[lane][test.first] = b_.CreateIsNotNull(b_.CreateAnd(bits, 1U << lane));
      }
      Recomputation shared = values_of(live_position_, later(first_step, in_chunk));
      for (auto [phi, counter] : zip(window_.counters, counters)) shared.set(phi, b_.get(counter));
      for (LoadInst* load : window_.guarded)
        shared.set(load,
                   load_for_any(*load, answers.at(look_through_guard(load->getPointerOperand()).condition), shared));
      for (unsigned lane : seq(lanes_)) emit_own_work(b_, window_.own, variables_, slots_[lane], known[lane], shared);
      for (auto [phi, counter] : zip(window_.counters, counters))
        b_.set(counter, shared(phi->getIncomingValueForBlock(loop_.body)));
    };
    // After as many steps as lanes, the window is back in its registers, and so is never moved.
    if (has_likely_answers && window_.cost() <= tuning::max_circling_cost)
      b_.repeat_in_copies(steps, lanes_, step);
    else
      b_.repeat(steps, has_likely_answers ? tuning::max_unroll_count : 1, step);
  }

  void take_chunk(Value* first_step, Value* steps) {
    auto as_likely = [&] { take_steps(first_step, steps, /*has_likely_answers=*/true); };
    if (window_.tests.empty()) return as_likely();
    b_.when(
        is_raised(has_unlikely_answer), [&] { take_steps(first_step, steps, /*has_likely_answers=*/false); },
        as_likely);
  }

  Value* existing_lanes() {
    Value* nearest = mirrored(neighbouring(window_.runs_backwards ? lanes_ - 1 : 0));
    Value* count = b_.least(b_.most(b_.CreateNSWSub(b_.left(across_), nearest), b_.getInt32(0)), b_.getInt32(lanes_));
    Value *all = b_.getInt32((1U << lanes_) - 1), *missing = b_.CreateSub(b_.getInt32(lanes_), count);
    return window_.runs_backwards ? b_.CreateAnd(b_.CreateShl(all, missing), all) : b_.CreateLShr(all, missing);
  }

  void run_loop() {
    live_lanes_ = unless_gaps(existing_lanes(), [&] {
      return b_.CreateOr(map_to_vector(seq(lanes_), [&](unsigned lane) {
        return b_.CreateSelect(is_live(neighbouring(lane)), b_.getInt32(1U << lane), b_.getInt32(0));
      }));
    });
    for (unsigned lane : seq(lanes_)) {
      auto& slots = slots_.emplace_back();
      for (auto [variable, table] : zip(variables_, posted_))
        slots.push_back(b_.variable(is_computed(variable) ? b_.read(table, neighbouring(lane))
                                    : variable.first      ? variable.first
                                                          : Constant::getNullValue(variable.type()),
                                    "slot"));
    }
    live_position_ = b_.plus(neighbouring(0), b_.CreateBinaryIntrinsic(Intrinsic::cttz, live_lanes_, b_.getFalse()));
    Value *steps = at_step(b_, loop_, nullptr, b_.arguments())(loop_.steps), *most = b_.getInt64(tuning::window_steps);
    b_.for_each(b_.getInt64(0), steps, most, [&](Value* first_step) {
      Value* in_chunk = b_.CreateTrunc(b_.least(b_.CreateSub(steps, first_step), most), b_.getInt32Ty());
      b_.when(b_.CreateIsNotNull(first_step), [&] { b_.barrier(); });
      stage(first_step, in_chunk);
      b_.barrier();
      b_.when(b_.CreateIsNotNull(live_lanes_), [&] { take_chunk(first_step, in_chunk); });
    });
    for (unsigned lane : seq(lanes_))
      for (auto [variable, table, slot] : zip(variables_, posted_, slots_[lane]))
        if (is_contained(loop_.results, variable.last)) b_.write(table, neighbouring(lane), b_.get(slot));
    b_.barrier();
  }

  bool has_gaps_;  // between the live items of a tile
  TileBuilder b_;
  const ItemLoop& loop_;
  const Window& window_;
  SmallVector<LoopVariable> variables_;
  unsigned across_, threads_, extent_, lanes_;
  Table flags_, is_live_;
  SmallVector<Value*> sliding_;  // the numbers, and then the tests
  SmallVector<Table> posted_, staged_;
  // Of the thread's neighbouring items: a bit for each that is live, one of those, and each one's variables.
  Value *live_lanes_ = nullptr, *live_position_ = nullptr;
  SmallVector<SmallVector<AllocaInst*>, 0> slots_;
};

// A dimension along which one of the loop's loads runs through memory, as it does along the steps.
std::optional<unsigned> find_line(const Kernel& kernel, const Loop& loop, ScalarEvolution& evolution) {
  const Strides steps(loop, evolution);
  SmallVector<const Instruction*> loads;
  for (const BasicBlock* block : loop.blocks())
    for (const Instruction& each : *block)
      if (isa<LoadInst>(each) && steps.runs_along_memory(each)) loads.push_back(&each);
  for (unsigned dimension : reverse(seq<unsigned>(loads.empty() ? 0 : kernel.interface.dimensions))) {
    const Strides items(*kernel.item, kernel.index(dimension));
    if (any_of(loads, [&](const Instruction* load) { return items.runs_along_memory(*load); })) return dimension;
  }
  return std::nullopt;
}

}  // namespace

bool has_clipped_window(const Kernel& kernel) {
  LoopAnalyses analyses(*kernel.item);
  return any_of(analyses.loops, [&](const Loop* loop) {
    const SCEV* steps = loop->isInnermost() ? steps_of(*loop, analyses.evolution) : nullptr;
    return steps && SCEVExprContains(steps, IsaPred<SCEVMinMaxExpr>) && find_line(kernel, *loop, analyses.evolution);
  });
}

bool slide_window(Candidate& candidate) {
  if (!has_loops(candidate.item())) return false;
  const unsigned dimensions = candidate.dimensions();
  LoopAnalyses analyses(candidate.item());
  for (Loop* loop : analyses.loops.getLoopsInPreorder()) {
    // A short loop of known length is unrolled, as a stencil.
    const unsigned length = analyses.evolution.getSmallConstantTripCount(loop);
    if (!loop->isInnermost() || !loop->isOutermost() || (length != 0 && length <= tuning::max_filter_side)) continue;
    const std::optional<unsigned> across = find_line(candidate.kernel(), *loop, analyses.evolution);
    if (!across) continue;
    auto decline = [&](const std::string& reason) {
      candidate.obstacles.emplace_back("no sliding window, since " + reason, loop->getHeader()->getTerminator());
    };
    Expected<ItemLoop> found = ItemLoop::of(*loop, dimensions, analyses);
    if (!found) {
      decline(toString(found.takeError()));
      continue;
    }
    const unsigned threads = dimensions == 1 ? tuning::window_threads : tuning::window_threads_in_rows;
    const std::optional<Window> window = find_window(*found, *candidate.kernel().index(*across));
    const unsigned most = dimensions == 1 ? tuning::window_lanes : tuning::window_lanes_in_rows;
    const unsigned lanes = window ? choose_lanes(*found, *window, threads, most) : 0;
    if (lanes == 0) {
      decline(window ? "a step of this loop is too large" : "neighbours do not share all of this loop's loads");
      continue;
    }
    TilePlan& plan = candidate.tiled.plan;
    plan.kind = detail::tile_kind::window;
    plan.across = *across;
    plan.down = *across == 1 ? 2 : 1;
    plan.threads = threads;
    std::ranges::fill(plan.extents, 1);
    plan.extents[*across] = std::int64_t{threads} * lanes;
    plan.loop_steps =
        add_number(candidate.kernel(), analyses.evolution, steps_of(*loop, analyses.evolution), plan.steps);
    candidate.notes.emplace_back(
        formatv("this loop's values slide from item to item, so a tile loads each once, and a thread takes {0} "
                "neighbours through the steps",
                lanes),
        found->body->getTerminator());
    SlidingWindow(candidate, *found, *window).build();
    return true;
  }
  return false;
}

}  // namespace lambent::compiler::gpu
