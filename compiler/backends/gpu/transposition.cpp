#include "analysis/running_ahead.hpp"
#include "backends/gpu/axes.hpp"
#include "backends/gpu/lockstep.hpp"
#include "backends/gpu/rewrites.hpp"
#include "backends/gpu/tuning.hpp"
#include "ir/item_copy.hpp"

namespace lambent::compiler::gpu {
namespace {

using namespace llvm;

constexpr unsigned most_transposed = 6;

// A table has a row for each place across the tile. A column must lie in all the banks, so the rows get an odd number
// of words, or of elements if those are larger.
unsigned pitch_of(const Instruction& load, unsigned down) {
  return down + std::max(4 / Table::size_of(*load.getType()), 1U);
}

class Transposition {
 public:
  Transposition(Candidate& candidate, const Axes& axes) : builder_(candidate), axes_(axes) {}

  void build() {
    if (cost_of(builder_.item()) <= tuning::light_item_cost) builder_.keep_resident(tuning::resident_when_staged);
    ValueToValueMapTy copies;
    Function& rest = copy_with_places(copies);
    for (Instruction* load : axes_.crossing) {
      Table table =
          builder_.add_table(load->getType(), side(axes_.across) * pitch_of(*load, side(axes_.down)), "transposed");
      fill(table, *load);
      auto* copy = cast<Instruction>(copies[load]);
      IRBuilderBase::InsertPointGuard guard(builder_);
      builder_.SetInsertPoint(copy);
      copy->replaceAllUsesWith(builder_.read(table, place_in(rest, *load)));
    }
    builder_.barrier();
    run(rest, axes_.across, axes_.down);
    builder_.finish();
  }

 private:
  unsigned side(unsigned dimension) const { return builder_.plan().extents[dimension]; }

  // It also takes the item's place in the tile: down, and across.
  Function& copy_with_places(ValueToValueMapTy& copies) {
    return copy_item(builder_.item(), {builder_.getInt32Ty(), builder_.getInt32Ty()}, copies);
  }
  unsigned place_argument(unsigned dimension) const {
    return builder_.item().arg_size() + (dimension == axes_.across ? 1 : 0);
  }
  Value* place_in(Function& phase, const Instruction& load) {
    Value *row = phase.getArg(place_argument(axes_.across)), *column = phase.getArg(place_argument(axes_.down));
    return builder_.plus(builder_.times(row, pitch_of(load, side(axes_.down))), column);
  }

  void fill(const Table& table, Instruction& load) {
    ValueToValueMapTy copies;
    Function& phase = copy_with_places(copies);
    auto* copy = cast<Instruction>(copies[&load]);
    {
      IRBuilderBase::InsertPointGuard guard(builder_);
      builder_.SetInsertPoint(&keep_only_before(*copy->getNextNode()));
      builder_.write(table, place_in(phase, load), copy);
    }
    run(phase, axes_.down, axes_.across);
  }

  // Threads lie along one dimension, and each takes some neighbours along the other.
  void run(Function& phase, unsigned of_threads, unsigned of_lanes) {
    TileBuilder& b = builder_;
    b.simplify(phase);
    unsigned count = side(of_threads) * side(of_lanes) / b.plan().threads;
    Value *own = b.modulo(b.thread(), side(of_threads)), *first = b.times(b.over(b.thread(), side(of_threads)), count);
    SmallVector<Value*> arguments = b.arguments();
    arguments.append(2, own);
    arguments[b.argument_of(of_threads)] = b.index_at(of_threads, own);
    Value* first_index = b.index_at(of_lanes, first);
    b.when(b.CreateICmpSLT(own, b.left(of_threads)), [&] {
      Lockstep(phase, {b.argument_of(of_lanes), place_argument(of_lanes)})
          .emit(b,
                {count, arguments, [&](Value* lane) { return b.CreateICmpSLT(b.plus(first, lane), b.left(of_lanes)); },
                 [&](unsigned argument, Value* lane) {
                   return argument == place_argument(of_lanes) ? b.plus(first, lane)
                                                               : b.advanced(of_lanes, first_index, lane);
                 }});
    });
  }

  TileBuilder builder_;
  const Axes& axes_;
};

}  // namespace

bool transpose_loads(Candidate& candidate) {
  Axes axes = choose_axes(candidate.kernel(), most_transposed);
  // Stores that end inside a sector cost far more than such loads, so a tile is long in their direction.
  constexpr unsigned shortest_side = 32, threads = tuning::transposing_threads;
  unsigned down = shortest_side, across = shortest_side;
  auto fits = [&](unsigned rows, unsigned columns) {
    unsigned bytes = 0;
    for (const Instruction* load : axes.crossing)
      bytes += columns * pitch_of(*load, rows) * Table::size_of(*load->getType());
    return bytes <= tuning::transposed_bytes;
  };
  auto can_grow_to = [&](unsigned rows, unsigned columns) {
    unsigned lanes = rows * columns / threads;
    return fits(rows, columns) && lanes <= tuning::most_transposing_lanes &&
           cost_of(candidate.item()) * lanes <= tuning::max_lockstep_cost;
  };
  while (!fits(down, across)) axes.crossing.pop_back();
  if (axes.crossing.empty()) return false;
  while (across < tuning::transposed_length && can_grow_to(down, 2 * across)) across *= 2;
  if (can_grow_to(2 * down, across)) down *= 2;

  TilePlan& plan = candidate.tiled.plan;
  plan.kind = detail::tile_kind::staged;
  plan.down = axes.down;
  plan.across = axes.across;
  plan.threads = threads;
  std::ranges::fill(plan.extents, 1);
  plan.extents[axes.across] = across;
  plan.extents[axes.down] = down;
  for (const Instruction* load : axes.crossing)
    candidate.notes.emplace_back(
        formatv("this reads across the threads, so a tile of {0} x {1} is transposed in local memory first", down,
                across),
        load);
  Transposition(candidate, axes).build();
  return true;
}

}  // namespace lambent::compiler::gpu
