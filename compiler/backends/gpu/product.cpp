#include "analysis/item_memory.hpp"
#include "backends/gpu/lockstep.hpp"
#include "backends/gpu/loop_phases.hpp"
#include "backends/gpu/product_plan.hpp"
#include "backends/gpu/rewrites.hpp"
#include "backends/gpu/tuning.hpp"

namespace lambent::compiler::gpu {
namespace {

using namespace llvm;

// A thread goes through these phases:
//   1. Its items run up to the loop, without their stores. Those that get there mark their row and column as live.
//   2. The group stages a chunk of steps of the rows' and the columns' values, while it takes the chunk before. A place
//      that is not live is given the values of one that is, and computes what no one reads.
//   3. Its items run, without the loop.
class Product {
 public:
  Product(Candidate& candidate, ProductPlan& plan) : b_(candidate), plan_(plan), loop_(plan.loop) {}

  void build() {
    if (plan_.items() * plan_.words <= tuning::product_words) b_.keep_resident(tuning::resident_in_products);
    for (Side* side : sides()) {
      side->is_live = b_.add_table(b_.getInt32Ty(), side->extent() + 1, "is_live");
      b_.for_each(b_.thread(), b_.getInt32(side->extent() + 1), b_.getInt32(b_.plan().threads),
                  [&](Value* place) { b_.write(side->is_live, place, b_.getInt32(0)); });
      for (Side::Staged& each : side->staged)
        each.table = b_.add_table(each.value->getType(), 2 * plan_.steps * side->pitch(),
                                  side == &plan_.rows ? "of_rows" : "of_columns");
    }
    for (const LoopVariable& variable : plan_.variables) {
      Value* first =
          isa_and_nonnull<Constant>(variable.first) ? variable.first : Constant::getNullValue(variable.type());
      auto& slots = slots_.emplace_back();
      for ([[maybe_unused]] unsigned item : seq(plan_.items())) slots.push_back(b_.variable(first, "slot"));
    }
    b_.barrier();
    run_up_to_loop();
    b_.barrier();
    b_.when(b_.CreateIsNotNull(last_live(plan_.rows)), [&] { run_loop(); });
    run_without_loop();
    b_.finish();
  }

 private:
  std::array<Side*, 2> sides() { return {&plan_.rows, &plan_.columns}; }
  Value* thread_on(const Side& side) {
    return &side == &plan_.rows ? b_.over(b_.thread(), plan_.columns.threads) : b_.modulo(b_.thread(), side.threads);
  }
  Value* place_on(const Side& side, Value* number) { return b_.plus(thread_on(side), b_.times(number, side.threads)); }
  // Plus 1, and 0 if there is none.
  Value* last_live(const Side& side) { return b_.read(side.is_live, b_.getInt32(side.extent())); }

  // A loop over the block's rows, whose code then exists once. The current row's slots are the first.
  void for_each_row(Function& phase, ArrayRef<unsigned> rotated,
                    function_ref<void(Value*, Value*, Value*)> take_result) {
    const Side &rows = plan_.rows, &columns = plan_.columns;
    unsigned own_arguments = b_.item().arg_size();
    SmallVector<unsigned> differing{b_.argument_of(columns.dimension)};
    append_range(differing, seq<unsigned>(own_arguments, phase.arg_size()));
    b_.simplify(phase);
    Lockstep lockstep(phase, differing);
    Value* first_column = b_.index_at(columns.dimension, thread_on(columns));
    b_.repeat(b_.getInt32(rows.block), 1, [&](Value* row) {
      SmallVector<Value*> arguments = b_.arguments();
      arguments[b_.argument_of(rows.dimension)] = b_.index_at(rows.dimension, place_on(rows, row));
      arguments.resize(phase.arg_size());
      auto own_argument = [&](unsigned argument, Value* lane) {
        if (argument < own_arguments)
          return b_.advanced(columns.dimension, first_column, b_.times(lane, columns.threads));
        const auto& slots = slots_[argument - own_arguments];
        Value* value = b_.get(slots[0]);
        for (unsigned column : seq(1U, columns.block))
          value = b_.CreateSelect(b_.CreateICmpEQ(lane, b_.getInt32(column)), b_.get(slots[column]), value);
        return value;
      };
      b_.when(b_.CreateICmpSLT(place_on(rows, row), b_.left(rows.dimension)), [&] {
        lockstep.emit(
            b_, {columns.block, arguments,
                 [&](Value* lane) { return b_.CreateICmpSLT(place_on(columns, lane), b_.left(columns.dimension)); },
                 own_argument, [&](Value* lane, Value* result) { take_result(row, lane, result); }});
      });
      for (unsigned variable : rotated) {
        SmallVector<Value*> values = map_to_vector(slots_[variable], [&](AllocaInst* slot) { return b_.get(slot); });
        for (auto [item, slot] : enumerate(slots_[variable]))
          b_.set(slot, values[(item + columns.block) % values.size()]);
      }
    });
  }

  void run_up_to_loop() {
    SmallVector<unsigned> computed;
    for (auto [number, variable] : enumerate(plan_.variables))
      if (variable.first && !isa<Constant>(variable.first)) computed.push_back(number);
    std::array live{b_.variable(b_.getInt32(0), "live_rows"), b_.variable(b_.getInt32(0), "live_columns")};
    auto firsts = map_to_vector(computed, [&](unsigned variable) { return plan_.variables[variable].first; });
    for_each_row(copy_up_to_loop(loop_, firsts), computed, [&](Value* row, Value* lane, Value* result) {
      Value* is_live = b_.CreateZExt(b_.CreateExtractValue(result, 0), b_.getInt32Ty());
      for (auto [bits, number] : zip(live, std::array{row, lane}))
        b_.set(bits, b_.CreateOr(b_.get(bits), b_.CreateShl(is_live, number)));
      for (auto [position, variable] : enumerate(computed))
        for (unsigned column : seq(plan_.columns.block)) {
          AllocaInst* slot = slots_[variable][column];
          b_.set(slot, b_.CreateSelect(b_.CreateICmpEQ(lane, b_.getInt32(column)),
                                       b_.CreateExtractValue(result, position + 1), b_.get(slot)));
        }
    });
    for (auto [side, bits] : zip(sides(), live)) mark_live(*side, b_.get(bits));
  }

  void mark_live(const Side& side, Value* bits) {
    for (unsigned number : seq(side.block))
      b_.when(b_.CreateIsNotNull(b_.CreateAnd(bits, 1U << number)),
              [&] { b_.write(side.is_live, place_on(side, b_.getInt32(number)), b_.getInt32(1)); });
    b_.when(b_.CreateIsNotNull(bits), [&] {
      Value* highest = b_.CreateSub(b_.getInt32(31), b_.CreateBinaryIntrinsic(Intrinsic::ctlz, bits, b_.getTrue()));
      b_.update(side.is_live, b_.getInt32(side.extent()), AtomicRMWInst::UMax, b_.plus(place_on(side, highest), 1));
    });
  }

  // One of the values that this thread stages in each chunk.
  struct Duty {
    const Side* side;
    const Side::Staged* staged;
    Value* index;
    Value* step;  // in the chunk
    Value* slot;
  };

  void share_out_duties() {
    unsigned threads = b_.plan().threads;
    for (const Side* side : sides())
      for (const Side::Staged& staged : side->staged) {
        unsigned count = std::max(side->extent() * plan_.steps / threads, 1U), run = side->run();
        for (unsigned turn : seq(count)) {
          Value *position = b_.modulo(b_.thread(), side->extent()),
                *step = b_.plus(b_.times(b_.over(b_.thread(), side->extent()), count), turn);
          if (staged.runs_along_steps) {
            position = b_.plus(b_.over(b_.thread(), plan_.steps), turn * (threads / plan_.steps));
            step = b_.modulo(b_.thread(), plan_.steps);
          }
          Value* number = b_.plus(b_.modulo(position, run), b_.times(b_.over(position, side->threads * run), run));
          Value* place = b_.plus(b_.modulo(b_.over(position, run), side->threads), b_.times(number, side->threads));
          place = b_.CreateSelect(b_.CreateIsNotNull(b_.read(side->is_live, place)), place,
                                  b_.CreateSub(last_live(*side), b_.getInt32(1)));
          duties_.push_back({side, &staged, b_.index_at(side->dimension, place), step,
                             b_.plus(b_.times(step, side->pitch()), position)});
        }
      }
  }

  SmallVector<Value*> load_chunk(function_ref<Value*(Value* step_in_chunk)> step_at) {
    return map_to_vector(duties_, [&](const Duty& duty) {
      SmallVector<Value*> arguments = b_.arguments();
      arguments[b_.argument_of(duty.side->dimension)] = duty.index;
      return at_step(b_, loop_, step_at(b_.CreateZExt(duty.step, b_.getInt64Ty())), arguments)(duty.staged->value);
    });
  }

  void store_chunk(ArrayRef<Value*> values, Value* half) {
    for (auto [duty, value] : zip(duties_, values))
      b_.write(duty.staged->table, b_.plus(duty.slot, b_.times(half, plan_.steps * duty.side->pitch())), value);
  }

  void take_step(Value* half, Value* in_chunk, Value* step) {
    using Values = DenseMap<const Value*, Value*>;
    auto read_side = [&](const Side& side) {
      std::vector<Values> values(side.block);
      Value* first = b_.plus(b_.times(b_.plus(b_.times(half, plan_.steps), in_chunk), side.pitch()),
                             b_.times(thread_on(side), side.run()));
      for (const Side::Staged& each : side.staged)
        for (unsigned number : seq(side.block))
          values[number][each.value] = b_.read(
              each.table, b_.plus(first, number / side.run() * side.run() * side.threads + number % side.run()));
      return values;
    };
    std::vector<Values> of_rows = read_side(plan_.rows), of_columns = read_side(plan_.columns);
    Recomputation of_all = at_step(b_, loop_, step, b_.arguments());
    for (unsigned item : seq(plan_.items())) {
      Values known = of_rows[item / plan_.columns.block];
      for (auto [original, value] : of_columns[item % plan_.columns.block]) known[original] = value;
      emit_own_work(b_, plan_.own, plan_.variables,
                    map_to_vector(slots_, [&](const auto& slots) { return slots[item]; }), std::move(known), of_all);
    }
  }

  // The last chunk ends with the loop, and so may repeat steps of the one before. Nothing is then read beyond the end.
  void run_loop() {
    share_out_duties();
    Value *steps = at_step(b_, loop_, nullptr, b_.arguments())(loop_.steps), *length = b_.getInt64(plan_.steps);
    auto lower = [&](Value* a, Value* b) { return b_.CreateBinaryIntrinsic(Intrinsic::umin, a, b); };
    store_chunk(load_chunk([&](Value* step) { return lower(step, b_.CreateSub(steps, b_.getInt64(1))); }),
                b_.getInt32(0));
    b_.barrier();
    Value *whole = b_.CreateUDiv(steps, length), *last_start = b_.CreateSub(steps, lower(steps, length));
    auto half_of = [&](Value* chunk) { return b_.CreateAnd(b_.CreateTrunc(chunk, b_.getInt32Ty()), 1); };
    auto take_steps = [&](Value* half, Value* start, Value* in_chunk) {
      take_step(half, in_chunk, b_.CreateAdd(start, b_.CreateZExt(in_chunk, b_.getInt64Ty())));
    };
    unsigned unrolled =
        std::min(bit_floor(tuning::max_unrolled_product / (plan_.items() * plan_.own_cost)), plan_.steps);
    b_.when(b_.CreateIsNotNull(whole), [&] {
      b_.repeat(whole, 1, [&](Value* chunk) {
        Value *start = b_.CreateMul(chunk, length), *next_start = lower(b_.CreateAdd(start, length), last_start);
        SmallVector<Value*> next = load_chunk([&](Value* step) { return b_.CreateAdd(next_start, step); });
        b_.repeat(b_.getInt32(plan_.steps), unrolled,
                  [&](Value* in_chunk) { take_steps(half_of(chunk), start, in_chunk); });
        store_chunk(next, b_.CreateXor(half_of(chunk), 1));
        b_.barrier();
      });
    });
    Value* rest = b_.CreateTrunc(b_.CreateURem(steps, length), b_.getInt32Ty());
    Value* done = b_.CreateSub(b_.CreateTrunc(lower(steps, length), b_.getInt32Ty()), rest);
    b_.when(b_.CreateIsNotNull(rest), [&] {
      b_.repeat(rest, 1, [&](Value* number) { take_steps(half_of(whole), last_start, b_.plus(done, number)); });
    });
  }

  void run_without_loop() {
    SmallVector<unsigned> results;
    for (auto [number, variable] : enumerate(plan_.variables))
      if (is_contained(loop_.results, variable.last)) results.push_back(number);
    for_each_row(copy_without_loop(loop_, plan_.variables), results, nullptr);
  }

  TileBuilder b_;
  ProductPlan& plan_;
  const ItemLoop& loop_;
  SmallVector<SmallVector<AllocaInst*, 0>> slots_;  // for each variable and item, row by row
  SmallVector<Duty> duties_;
};

}  // namespace

bool tile_product(Candidate& candidate) {
  unsigned dimensions = candidate.dimensions();
  if (dimensions == 1 || !has_loops(candidate.item())) return false;
  LoopAnalyses analyses(candidate.item());
  for (Loop* loop : analyses.loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() ||
        none_of(loop->blocks(), [](BasicBlock* block) { return any_of(*block, IsaPred<LoadInst>); }))
      continue;
    Expected<ItemLoop> found = ItemLoop::of(*loop, dimensions, analyses);
    if (!found) {
      candidate.obstacles.emplace_back("no blocks of items in registers, since " + toString(found.takeError()),
                                       loop->getHeader()->getTerminator());
      continue;
    }
    Strides steps(*loop, analyses.evolution);
    for (unsigned across : reverse(seq(dimensions)))
      for (unsigned down : reverse(seq(across))) {
        std::optional<ProductPlan> product = plan_product(candidate.kernel(), *found, steps, down, across);
        if (!product) continue;
        TilePlan& plan = candidate.tiled.plan;
        plan.kind = detail::tile_kind::product;
        plan.down = product->rows.dimension;
        plan.across = product->columns.dimension;
        plan.threads = product->rows.threads * product->columns.threads;
        std::ranges::fill(plan.extents, 1);
        for (const Side* side : {&product->rows, &product->columns}) plan.extents[side->dimension] = side->extent();
        plan.loop_steps =
            add_number(candidate.kernel(), analyses.evolution, steps_of(*loop, analyses.evolution), plan.steps);
        candidate.notes.emplace_back(
            formatv("rows and columns of items share this loop's values, so it runs in tiles of {0} x {1}, with blocks "
                    "in registers of {2} x {3}",
                    product->rows.extent(), product->columns.extent(), product->rows.block, product->columns.block),
            found->body->getTerminator());
        Product(candidate, *product).build();
        return true;
      }
  }
  return false;
}

}  // namespace lambent::compiler::gpu
