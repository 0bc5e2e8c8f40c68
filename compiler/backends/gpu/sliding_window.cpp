#include "analysis/strides.hpp"
#include "analysis/window.hpp"
#include "analysis/work.hpp"
#include "backends/gpu/lockstep.hpp"
#include "backends/gpu/loop_phases.hpp"
#include "backends/gpu/rewrites.hpp"
#include "backends/gpu/tuning.hpp"
#include "optimize/straight_code.hpp"

#include <llvm/Analysis/CFG.h>

namespace lambent::compiler::gpu {
namespace {

using namespace llvm;

constexpr unsigned lanes = tuning::window_lanes;

SmallVector<LoopVariable> variables_of(const ItemLoop& loop, const Window& window) {
  SmallVector<LoopVariable> variables = loop.variables();
  for (Value* value : window.of_items) variables.push_back({value, value, nullptr});
  return variables;
}

bool fits(const ItemLoop& loop, const Window& window, unsigned threads) {
  SmallVector<Type*> types = map_to_vector(window.sliding, [](const Value* value) { return value->getType(); });
  for (const LoopVariable& variable : variables_of(loop, window)) types.push_back(variable.type());
  unsigned words = 0, cost = 0;
  for (const Type* type : types) words += divideCeil(Table::size_of(*type), 4);
  for (const Instruction* each : window.own) cost += gpu_cost_of(*each);
  return all_of(types, [](const Type* type) { return Table::can_hold(*type); }) && cost != 0 &&
         lanes * cost <= tuning::max_block_cost && lanes * words <= tuning::window_words &&
         4 * (words + 1) * (threads * lanes + tuning::window_steps) <= tuning::max_local_bytes;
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
        variables_(variables_of(loop, window)),
        across_(b_.plan().across),
        threads_(b_.plan().threads),
        extent_(threads_ * lanes) {}

  void build() {
    b_.keep_resident(tuning::resident_in_windows);
    has_live_item_ = b_.add_table(b_.getInt32Ty(), 1, "has_live_item");
    if (has_gaps_) is_live_ = b_.add_table(b_.getInt1Ty(), extent_, "is_live");
    for (const LoopVariable& variable : variables_) posted_.push_back(b_.add_table(variable.type(), extent_, "posted"));
    for (const Value* value : window_.sliding)
      staged_.push_back(b_.add_table(value->getType(), extent_ + tuning::window_steps, "staged"));
    b_.when(b_.CreateIsNull(b_.thread()), [&] { b_.write(has_live_item_, b_.getInt32(0), b_.getInt32(0)); });
    b_.barrier();
    run_up_to_loop();
    b_.barrier();
    b_.when(b_.CreateIsNotNull(b_.read(has_live_item_, b_.getInt32(0))), [&] { run_loop(); });
    run_spaced_items(copy_without_loop(loop_, variables_), nullptr);
    b_.finish();
  }

 private:
  // Turns a place in the tile into a position, or the reverse.
  Value* mirrored(Value* place) {
    return window_.runs_backwards ? b_.CreateSub(b_.getInt32(extent_ - 1), place, "", true, true) : place;
  }
  Value* spaced(Value* lane) { return b_.plus(b_.thread(), b_.times(lane, threads_)); }
  Value* neighbouring(unsigned lane) { return b_.plus(b_.times(b_.thread(), lanes), lane); }
  Value* is_live(Value* position) {
    Value* exists = b_.CreateICmpSLT(mirrored(position), b_.left(across_));
    return has_gaps_ ? b_.CreateLogicalAnd(exists, b_.read(is_live_, position)) : exists;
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
    Lockstep(phase, differing).emit(b_, {lanes, arguments, exists, own_argument, take_result});
  }

  static bool is_computed(const LoopVariable& variable) { return variable.first && !isa<Constant>(variable.first); }

  void run_up_to_loop() {
    SmallVector<Value*> firsts;
    SmallVector<Table> tables;
    for (auto [variable, table] : zip(variables_, posted_))
      if (is_computed(variable)) firsts.push_back(variable.first), tables.push_back(table);
    AllocaInst* any_is_live = b_.variable(b_.getFalse(), "any_is_live");
    run_spaced_items(copy_up_to_loop(loop_, firsts), [&](Value* lane, Value* result) {
      Value *position = mirrored(spaced(lane)), *gets_there = b_.CreateExtractValue(result, 0);
      b_.set(any_is_live, b_.CreateOr(b_.get(any_is_live), gets_there));
      if (has_gaps_) b_.write(is_live_, position, gets_there);
      for (auto [number, table] : enumerate(tables))
        b_.write(table, position, b_.CreateExtractValue(result, number + 1));
    });
    b_.when(b_.get(any_is_live), [&] { b_.write(has_live_item_, b_.getInt32(0), b_.getInt32(1)); });
  }

  // Each value is computed as a live item does at one of these steps, so nothing else is read.
  void stage(Value* first_step, Value* steps) {
    auto write = [&](Value* position, ArrayRef<Value*> values) {
      for (auto [table, value] : zip(staged_, values)) b_.write(table, position, value);
    };
    auto compute = [&](Value* position, Value* step) {
      Recomputation values = values_of(position, step);
      return map_to_vector(window_.sliding, std::ref(values));
    };
    auto positions = map_to_vector(seq(lanes), [&](unsigned lane) { return spaced(b_.getInt32(lane)); });
    Value* all_live = b_.CreateAnd(map_to_vector(positions, [&](Value* position) { return is_live(position); }));
    b_.when(all_live, [&] {
      auto loaded = map_to_vector(positions, [&](Value* position) { return compute(position, first_step); });
      for (auto [position, values] : zip(positions, loaded)) write(position, values);
    });
    Value *one = b_.getInt32(1), *last_item = mirrored(b_.CreateSub(b_.left(across_), one));
    Value* lowest = window_.runs_backwards ? last_item : b_.getInt32(0);
    Value* highest = window_.runs_backwards ? b_.getInt32(extent_ - 1) : last_item;
    Value* first = b_.plus(b_.thread(), b_.CreateSelect(all_live, b_.getInt32(extent_), b_.getInt32(0)));
    b_.for_each(first, b_.plus(highest, steps), b_.getInt32(threads_), [&](Value* position) {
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
  }

  // A load under a guard is made if any live item makes it.
  Value* load_for_any(LoadInst& load, ArrayRef<DenseMap<const Value*, Value*>> known, Recomputation& shared) {
    auto* choice = cast<SelectInst>(load.getPointerOperand());
    const bool loads_if = choice->getTrueValue() == look_through_guard(choice).address;
    Value* is_wanted = b_.getFalse();
    for (unsigned lane : seq(lanes)) {
      Value* wants = b_.CreateICmpEQ(known[lane].at(choice->getCondition()), b_.getInt1(loads_if));
      is_wanted = b_.CreateOr(b_.CreateLogicalAnd(live_[lane], wants), is_wanted);
    }
    Instruction* copy = load.clone();
    copy->setOperand(0, b_.CreateSelect(b_.CreateICmpEQ(is_wanted, b_.getInt1(loads_if)),
                                        shared(choice->getTrueValue()), shared(choice->getFalseValue())));
    return b_.Insert(copy);
  }

  void take_steps(Value* live_position, Value* first_step, Value* steps) {
    SmallVector<SmallVector<AllocaInst*>> windows;  // for each sliding value, that of each lane but the last
    for (const Table& table : staged_)
      windows.push_back(map_to_vector(
          seq(lanes - 1), [&](unsigned lane) { return b_.variable(b_.read(table, neighbouring(lane)), "window"); }));
    b_.repeat(steps, tuning::max_unroll_count, [&](Value* in_chunk) {
      SmallVector<DenseMap<const Value*, Value*>, lanes> known(lanes);
      for (auto [value, table, window] : zip(window_.sliding, staged_, windows)) {
        for (unsigned lane : seq(lanes - 1)) known[lane][value] = b_.get(window[lane]);
        known.back()[value] = b_.read(table, b_.plus(neighbouring(lanes - 1), in_chunk));
        for (unsigned lane : seq(lanes - 1)) b_.set(window[lane], known[lane + 1][value]);
      }
      Recomputation shared = values_of(live_position, later(first_step, in_chunk));
      for (LoadInst* load : window_.guarded) shared.set(load, load_for_any(*load, known, shared));
      for (unsigned lane : seq(lanes)) emit_own_work(b_, window_.own, variables_, slots_[lane], known[lane], shared);
    });
  }

  void run_loop() {
    Value* live_position = b_.getInt32(-1);
    for (unsigned lane : seq(lanes)) {
      live_.push_back(is_live(neighbouring(lane)));
      live_position = b_.CreateSelect(live_.back(), neighbouring(lane), live_position);
      auto& slots = slots_.emplace_back();
      for (auto [variable, table] : zip(variables_, posted_))
        slots.push_back(b_.variable(is_computed(variable) ? b_.read(table, neighbouring(lane))
                                    : variable.first      ? variable.first
                                                          : Constant::getNullValue(variable.type()),
                                    "slot"));
    }
    Value *steps = at_step(b_, loop_, nullptr, b_.arguments())(loop_.steps), *most = b_.getInt64(tuning::window_steps);
    b_.for_each(b_.getInt64(0), steps, most, [&](Value* first_step) {
      Value* in_chunk = b_.CreateTrunc(b_.least(b_.CreateSub(steps, first_step), most), b_.getInt32Ty());
      b_.when(b_.CreateIsNotNull(first_step), [&] { b_.barrier(); });
      stage(first_step, in_chunk);
      b_.barrier();
      b_.when(b_.CreateIsNotNeg(live_position), [&] { take_steps(live_position, first_step, in_chunk); });
    });
    for (unsigned lane : seq(lanes))
      for (auto [variable, table, slot] : zip(variables_, posted_, slots_[lane]))
        if (is_contained(loop_.results, variable.last)) b_.write(table, neighbouring(lane), b_.get(slot));
    b_.barrier();
  }

  bool has_gaps_;  // between the live items of a tile
  TileBuilder b_;
  const ItemLoop& loop_;
  const Window& window_;
  SmallVector<LoopVariable> variables_;
  unsigned across_, threads_, extent_;
  Table has_live_item_, is_live_;
  SmallVector<Table> posted_, staged_;
  SmallVector<Value*> live_;                        // for each of the neighbouring items
  SmallVector<SmallVector<AllocaInst*>, 0> slots_;  // likewise, and for each variable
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

bool slide_window(Candidate& candidate) {
  if (!has_loops(candidate.item())) return false;
  const unsigned dimensions = candidate.dimensions();
  LoopAnalyses analyses(candidate.item());
  for (Loop* loop : analyses.loops.getLoopsInPreorder()) {
    // A short loop of known length is unrolled, as a stencil.
    const unsigned length = analyses.evolution.getSmallConstantTripCount(loop);
    if (!loop->isInnermost() || !loop->isOutermost() || (length != 0 && length <= lanes)) continue;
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
    if (!window || !fits(*found, *window, threads)) {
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
