#include "analysis/spellings.hpp"
#include "analysis/work.hpp"
#include "backends/gpu/axes.hpp"
#include "backends/gpu/equal_loads.hpp"
#include "backends/gpu/lockstep.hpp"
#include "backends/gpu/rewrites.hpp"
#include "backends/gpu/tuning.hpp"

#include <llvm/IR/InstIterator.h>

namespace lambent::compiler::gpu {
namespace {

using namespace llvm;

// What lanes along one dimension would do.
struct Prospect {
  unsigned dimension = 0;
  unsigned lanes = 1;
  double shared = 0;  // the part of its loads that an item need not make, since a neighbour has
  bool has_loop = false;

  bool shares() const { return lanes > 1 && shared >= 0.25; }
};

unsigned count_loads_of_neighbours(const Kernel& kernel, ArrayRef<const LoadInst*> loads, unsigned dimension) {
  Spellings spellings;
  SmallDenseSet<unsigned, 16> of_next_item;
  for (const LoadInst* load : loads)
    of_next_item.insert(spellings.number_of(load->getPointerOperand(), kernel.index(dimension)));
  return count_if(loads, [&](const LoadInst* load) {
    return reads_constant_array(*load, kernel) && of_next_item.contains(spellings.number_of(load->getPointerOperand()));
  });
}

Prospect weigh(const Kernel& kernel, unsigned dimension, bool takes_neighbours) {
  Function& item = *kernel.item;
  Lockstep lockstep(item, kernel.index(dimension)->getArgNo());
  Prospect prospect{dimension};
  if (any_of(item, [&](BasicBlock& block) { return lockstep.loops().getLoopFor(&block) && !lockstep.covers(&block); }))
    return prospect;
  prospect.has_loop = !lockstep.loops().empty();

  SmallVector<const LoadInst*> own;
  unsigned common = 0, widest = 1, bytes = 0, loop_cost = 0;
  for (const Instruction& instruction : instructions(item)) {
    if (!lockstep.covers(instruction.getParent())) continue;
    const Loop* loop = lockstep.loops().getLoopFor(instruction.getParent());
    bool differs = lockstep.differs(&instruction);
    if (loop && differs) loop_cost += gpu_cost_of(instruction);
    if (!isa<LoadInst, StoreInst>(instruction) || (prospect.has_loop && !loop)) continue;
    unsigned size = item.getDataLayout().getTypeStoreSize(getLoadStoreType(const_cast<Instruction*>(&instruction)));
    widest = std::max(widest, size);
    if (isa<StoreInst>(instruction)) continue;
    if (differs) own.push_back(cast<LoadInst>(&instruction)), bytes += size;
    // Outside a loop these are few, and cheap.
    else if (loop) ++common;
  }
  if (own.empty() && common == 0) return prospect;
  if (takes_neighbours && !prospect.has_loop) common = count_loads_of_neighbours(kernel, own, dimension);
  prospect.shared = double(common) / double(own.size() + (prospect.has_loop ? common : 0));

  bool gains_by_number = prospect.has_loop || prospect.shared >= 0.25;
  unsigned lanes = std::clamp((gains_by_number ? tuning::sharing_bytes : tuning::stream_bytes) / widest, 1U,
                              gains_by_number ? tuning::max_lanes / 2 : tuning::max_lanes);
  unsigned kept_bytes = prospect.has_loop ? bytes : unsigned(bytes * (1 - prospect.shared));
  while (lanes > 1 && (lanes * lockstep.cost_of_lane() > tuning::max_lockstep_cost ||
                       lanes * loop_cost > tuning::max_lockstep_loop_cost ||
                       lanes * kept_bytes > tuning::max_lockstep_bytes))
    lanes /= 2;
  prospect.lanes = lanes;
  return prospect;
}

// The threads along each dimension.
std::array<unsigned, 3> shape_group(unsigned dimensions, unsigned across, unsigned of_lanes) {
  std::array<unsigned, 3> threads{1, 1, 1};
  threads[across] = dimensions == 1 ? tuning::lockstep_threads : tuning::lockstep_width;
  threads[dimensions == 3 ? 3 - across - of_lanes : of_lanes] *= tuning::lockstep_threads / threads[across];
  return threads;
}

void build(Candidate& candidate, unsigned across, const Prospect& prospect) {
  unsigned dimensions = candidate.dimensions(), along = prospect.dimension;
  std::array<unsigned, 3> threads = shape_group(dimensions, across, along);
  TilePlan& plan = candidate.tiled.plan;
  plan.across = across;
  plan.threads = tuning::lockstep_threads;
  copy(threads, plan.extents);
  plan.extents[along] *= prospect.lanes;

  TileBuilder b(candidate);
  SmallVector<Value*> arguments = b.arguments();
  Value *first = nullptr, *is_inside = b.getTrue();
  for (unsigned dimension : seq(dimensions)) {
    Value* place = b.modulo(dimension == across ? b.thread() : b.over(b.thread(), threads[across]), threads[dimension]);
    if (dimension == along) first = place = b.times(place, along == across ? 1 : prospect.lanes);
    arguments[b.argument_of(dimension)] = b.index_at(dimension, place);
    is_inside = b.CreateAnd(b.CreateICmpSLT(place, b.left(dimension)), is_inside);
  }
  // Along the threads' own dimension the lanes lie apart, so that the threads' addresses stay together.
  auto distance = [&](Value* lane) { return b.times(lane, along == across ? threads[across] : 1); };
  b.when(is_inside, [&] {
    Lockstep(b.item(), b.argument_of(along))
        .emit(b, {prospect.lanes, arguments,
                  [&](Value* lane) { return b.CreateICmpSLT(b.plus(first, distance(lane)), b.left(along)); },
                  [&](unsigned argument, Value* lane) { return b.advanced(along, arguments[argument], distance(lane)); }});
  });
  b.finish();
  if (along != across) merge_equal_loads(candidate.kernel());
}

}  // namespace

bool take_several_items(Candidate& candidate, bool if_shared) {
  const Kernel& kernel = candidate.kernel();
  unsigned dimensions = candidate.dimensions(), across = choose_axes(kernel, 0).across;
  std::optional<Prospect> best;
  for (unsigned dimension : seq(dimensions)) {
    if (dimension == across && dimensions > 1) continue;
    Prospect prospect = weigh(kernel, dimension, /*takes_neighbours=*/dimensions > 1);
    // Of three dimensions the first may be short, and is taken only if it shares loads.
    if (!best || !best->shares() || (prospect.shares() && prospect.shared > best->shared)) best = prospect;
  }
  bool is_turned = across != dimensions - 1;
  if (!best->shares() && !is_turned) {
    if (if_shared || best->lanes == 1 || best->has_loop || !kernel.interface.has_target(detail::for_opencl))
      return false;
    candidate.keep_to_opencl();
  }
  if (is_turned)
    candidate.notes.emplace_back(formatv("the threads lie along dimension {0}, which follows memory better than the last", across));
  if (best->shares())
    candidate.notes.emplace_back(formatv("neighbours along dimension {0} share loads, so a thread runs {1} of them together",
                                         best->dimension, best->lanes));
  candidate.tiled.plan.kind = is_turned ? detail::tile_kind::staged : detail::tile_kind::lockstep;
  build(candidate, across, *best);
  return true;
}

}  // namespace lambent::compiler::gpu
