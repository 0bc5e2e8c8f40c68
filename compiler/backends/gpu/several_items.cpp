#include "analysis/item_memory.hpp"
#include "analysis/spellings.hpp"
#include "analysis/strides.hpp"
#include "analysis/work.hpp"
#include "backends/gpu/axes.hpp"
#include "backends/gpu/equal_loads.hpp"
#include "backends/gpu/lockstep.hpp"
#include "backends/gpu/rewrites.hpp"
#include "backends/gpu/tuning.hpp"
#include "backends/gpu/usual_cases.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/InstIterator.h>

namespace lambent::compiler::gpu {
namespace {

using namespace llvm;

constexpr double worth_sharing = 0.25;

// What lanes along one dimension would make of an item, or of one of its usual cases.
struct Prospect {
  unsigned lanes = 1;
  double shared = 0;  // the part of its work that an item need not do, since a neighbour has

  bool shares() const { return shared >= worth_sharing; }
};

Argument* index_of(Function& item, const Kernel& kernel, unsigned dimension) {
  return item.getArg(kernel.index(dimension)->getArgNo());
}

Prospect weigh_straight(const Kernel& kernel, Function& item, unsigned dimension, unsigned most_cost) {
  Lockstep lockstep(item, kernel.index(dimension)->getArgNo());
  SmallVector<const LoadInst*> loads;
  SmallPtrSet<const Value*, 8> arrays;
  unsigned widest = 1, bytes = 0;
  for (const Instruction& access : instructions(item)) {
    if (!isa<LoadInst, StoreInst>(access) || !lockstep.differs(&access)) continue;
    arrays.insert(getUnderlyingObject(getLoadStorePointerOperand(&access), 0));
    widest = std::max<unsigned>(widest, size_of_access(access));
    if (isa<StoreInst>(access) || !lockstep.covers(access.getParent())) continue;
    loads.push_back(cast<LoadInst>(&access));
    bytes += size_of_access(access);
  }
  if (loads.empty()) return {};
  auto lanes_for = [&](unsigned wanted, double shared) {
    while (wanted > 1 &&
           (wanted * lockstep.cost_of_lane() > most_cost || wanted * bytes * (1 - shared) > tuning::max_lockstep_bytes))
      wanted /= 2;
    return std::max(wanted, 1U);
  };
  if (kernel.interface.dimensions > 1 && double(loads.size()) >= tuning::fewest_loads_per_array * arrays.size()) {
    Spellings spellings;
    SmallDenseSet<unsigned, 16> of_next_item;
    for (const LoadInst* load : loads)
      of_next_item.insert(spellings.number_of(load->getPointerOperand(), index_of(item, kernel, dimension)));
    double shared = double(count_if(loads,
                                    [&](const LoadInst* load) {
                                      return reads_constant_array(*load, kernel) &&
                                             of_next_item.contains(spellings.number_of(load->getPointerOperand()));
                                    })) /
                    double(loads.size());
    unsigned lanes = lanes_for(std::min(tuning::sharing_bytes / widest, tuning::most_sharing_lanes), shared);
    if (shared >= worth_sharing && lanes >= tuning::fewest_sharing_lanes) return {lanes, shared};
  }
  return {lanes_for(tuning::stream_bytes / widest, 0)};
}

Prospect weigh_loops(const Kernel& kernel, unsigned dimension, unsigned across) {
  Function& item = *kernel.item;
  Lockstep lockstep(item, kernel.index(dimension)->getArgNo());
  Strides threads(item, kernel.index(across));
  unsigned widest = 0, own = 0, common = 0;
  for (const Instruction& instruction : instructions(item)) {
    if (!lockstep.loops().getLoopFor(instruction.getParent())) continue;
    // More items would only crowd each other's rows out of the cache.
    if (!lockstep.covers(instruction.getParent()) || (threads.leaps(instruction) && lockstep.differs(&instruction)))
      return {};
    if (isa<LoadInst>(instruction)) widest = std::max<unsigned>(widest, size_of_access(instruction));
    if (!isa<PHINode>(instruction)) (lockstep.differs(&instruction) ? own : common) += gpu_cost_of(instruction);
  }
  if (widest == 0) return {};
  unsigned lanes = std::min(tuning::sharing_bytes / widest, tuning::most_sharing_lanes);
  while (lanes > 1 &&
         (lanes * lockstep.cost_of_lane() > tuning::max_lockstep_cost || lanes * own > tuning::max_lockstep_loop_cost))
    lanes /= 2;
  return lanes > 1 ? Prospect{lanes, double(common) / (own + common)} : Prospect{};
}

struct Choice {
  unsigned along = 0;
  Prospect prospect;
  SmallVector<UsualCase> cases = {};
  bool tries_item = false;  // itself, where no case applies
  unsigned layers = 1;      // of so many lanes each, along the third dimension

  // A case that shares loads is worth more than loops that share their counters.
  double merit() const { return prospect.shares() ? prospect.shared + (cases.empty() ? 0 : 1) : 0; }
};

Choice weigh(const Kernel& kernel, ArrayRef<UsualCase> cases, unsigned along, unsigned across) {
  bool has_loop = has_loops(*kernel.item);
  Prospect of_item = has_loop ? weigh_loops(kernel, along, across)
                              : weigh_straight(kernel, *kernel.item, along, tuning::max_lockstep_cost);
  Choice choice{along, of_item, {}, of_item.lanes > 1};
  for (const UsualCase& usual : cases) {
    Prospect prospect =
        weigh_straight(kernel, *usual.item, along, has_loop ? tuning::max_filter_cost : tuning::max_lockstep_cost);
    if (!prospect.shares()) continue;
    if (!choice.cases.empty() || (has_loop && choice.tries_item))
      prospect.lanes = std::min(prospect.lanes, choice.prospect.lanes);
    choice.prospect = prospect;
    choice.cases.push_back(usual);
    choice.tries_item &= !usual.always_applies();
  }
  return choice;
}

// The threads along each dimension.
std::array<unsigned, 3> shape_group(unsigned dimensions, unsigned across, unsigned of_lanes) {
  std::array<unsigned, 3> threads{1, 1, 1};
  threads[across] = dimensions == 1 ? tuning::lockstep_threads : tuning::lockstep_width;
  threads[dimensions == 3 ? 3 - across - of_lanes : of_lanes] *= tuning::lockstep_threads / threads[across];
  return threads;
}

void run_lanes(TileBuilder& b, const Choice& choice, ArrayRef<unsigned> indices, const Lanes& lanes) {
  AllocaInst* is_done = b.variable(b.getFalse(), "is_done");
  auto unless_done = [&](StructuredBuilder::Body body) { b.when(b.CreateNot(b.get(is_done)), body); };
  for (const UsualCase& usual : choice.cases)
    unless_done([&] {
      Value* applies = lanes.exists(b.getInt32(lanes.count - 1));
      if (usual.parameter)
        applies = b.CreateAnd(applies, b.CreateICmpEQ(lanes.arguments[usual.parameter->getArgNo()],
                                                      ConstantInt::get(usual.parameter->getType(), usual.value)));
      b.when(applies, [&] {
        SmallVector<Value*> arguments = lanes.arguments, answers{b.getTrue()};
        for (unsigned lane = 0; usual.is_interior && lane < lanes.count; ++lane) {
          for (unsigned index : indices) arguments[index] = lanes.own_argument(index, b.getInt32(lane));
          answers.push_back(b.run_inline(*usual.is_interior, arguments));
        }
        b.when(b.CreateAnd(answers), [&] { Lockstep(*usual.item, indices).emit_together(b, lanes, is_done); });
      });
    });
  Lockstep item(b.item(), indices);
  if (choice.tries_item) unless_done([&] { item.emit_together(b, lanes, is_done); });
  unless_done([&] { item.emit_one_by_one(b, lanes); });
}

// A store that starts inside a sector costs a read of it, and the interior of a grid starts one element in. So the
// launch moves the tiles back to where the first row's stores are aligned.
void plan_lead(Candidate& candidate, unsigned across) {
  const Kernel& kernel = candidate.kernel();
  Strides threads(*kernel.item, kernel.index(across));
  auto is_dense = [&](const Instruction& each) {
    return isa<StoreInst>(each) && threads(each.getOperand(1)).has_stride() &&
           threads(each.getOperand(1)).stride == size_of_access(each);
  };
  auto store = find_if(instructions(*kernel.item), is_dense);
  if (across == 0 || store == inst_end(*kernel.item)) return;
  LoopAnalyses analyses(*kernel.item);
  ScalarEvolution& evolution = analyses.evolution;
  ValueToSCEVMapTy first_item;
  for (unsigned dimension : seq(candidate.dimensions()))
    first_item[kernel.index(dimension)] = evolution.getZero(kernel.index(dimension)->getType());
  const SCEV* address = evolution.getSCEV(store->getOperand(1));
  const auto* array = dyn_cast<SCEVUnknown>(evolution.getPointerBase(address));
  if (!array || !isa<Argument>(array->getValue()) ||
      cast<Argument>(array->getValue())->getArgNo() >= kernel.interface.arrays.size())
    return;
  TilePlan& plan = candidate.tiled.plan;
  plan.first_store = add_number(
      kernel, evolution, SCEVParameterRewriter::rewrite(evolution.removePointerBase(address), evolution, first_item),
      plan.steps);
  plan.stored_array = cast<Argument>(array->getValue())->getArgNo();
  plan.stored_size = size_of_access(*store);
}

void build(Candidate& candidate, unsigned across, const Choice& choice) {
  unsigned dimensions = candidate.dimensions(), along = choice.along, lanes = choice.prospect.lanes;
  std::array<unsigned, 3> threads = shape_group(dimensions, across, along), items{1, 1, 1};
  TilePlan& plan = candidate.tiled.plan;
  plan.down = dimensions == 3 ? 3 - across - along : along;
  plan.across = across;
  plan.threads = tuning::lockstep_threads;
  items[plan.down] = choice.layers;
  items[along] = lanes;
  for (unsigned dimension : seq(3U)) plan.extents[dimension] = std::int64_t{threads[dimension]} * items[dimension];
  plan_lead(candidate, across);

  TileBuilder b(candidate);
  if (!choice.cases.empty() && has_loops(b.item())) b.keep_resident(tuning::resident_in_filters);
  SmallVector<Value*> arguments = b.arguments();
  std::array<Value*, 3> firsts{};
  Value* is_inside = b.getTrue();
  for (unsigned dimension : seq(dimensions)) {
    Value* place = b.modulo(dimension == across ? b.thread() : b.over(b.thread(), threads[across]), threads[dimension]);
    Value*& index = arguments[b.argument_of(dimension)];
    if (dimension == across && plan.first_store >= 0) {
      Value* moved =
          b.CreateSub(b.CreateAdd(b.corner(across), b.CreateZExt(place, b.getInt64Ty())), b.added(detail::tile_lead));
      index = b.advanced(across, Constant::getNullValue(index->getType()), moved);
      is_inside = b.CreateAnd(b.CreateICmpULT(moved, b.added(detail::tile_ends + across)), is_inside);
      continue;
    }
    firsts[dimension] = b.times(place, dimension == across ? 1 : items[dimension]);
    index = b.index_at(dimension, firsts[dimension]);
    is_inside = b.CreateAnd(b.CreateICmpSLT(firsts[dimension], b.left(dimension)), is_inside);
  }
  SmallVector<unsigned, 2> of_lanes{along};
  if (choice.layers > 1) of_lanes.push_back(plan.down);
  // Along the threads' own dimension the lanes lie apart, so that the threads' addresses stay together.
  auto distance = [&](unsigned dimension, Value* lane) {
    return dimension == along ? b.times(b.modulo(lane, lanes), along == across ? threads[across] : 1)
                              : b.over(lane, lanes);
  };
  auto exists = [&](Value* lane) {
    return b.CreateAnd(map_to_vector(of_lanes, [&](unsigned dimension) {
      return b.CreateICmpSLT(b.plus(firsts[dimension], distance(dimension, lane)), b.left(dimension));
    }));
  };
  auto index_of_lane = [&](unsigned argument, Value* lane) {
    unsigned dimension = argument - b.argument_of(0);
    return b.advanced(dimension, arguments[argument], distance(dimension, lane));
  };
  b.when(is_inside, [&] {
    run_lanes(b, choice, map_to_vector(of_lanes, [&](unsigned dimension) { return b.argument_of(dimension); }),
              {lanes * choice.layers, arguments, exists, index_of_lane});
  });
  choice.cases.empty() ? b.finish() : b.finish(merge_equal_loads);
}

// Where both other dimensions share loads, a block of lanes shares more than a line of them.
void try_layers(const Kernel& kernel, unsigned across, Choice& choice) {
  if (kernel.interface.dimensions != 3 || choice.cases.empty() || has_loops(*kernel.item) ||
      choice.prospect.lanes < tuning::most_sharing_lanes)
    return;
  Choice other = weigh(kernel, choice.cases, 3 - across - choice.along, across);
  if (other.cases.size() != choice.cases.size()) return;
  choice.prospect.lanes /= 2;
  choice.layers = other.prospect.shared >= tuning::shared_in_deep_blocks ? 4 : 2;
}

}  // namespace

bool take_several_items(Candidate& candidate, bool if_shared) {
  const Kernel& kernel = candidate.kernel();
  unsigned dimensions = candidate.dimensions(), across = choose_axes(kernel, 0).across;
  SmallVector<UsualCase> cases;
  if (dimensions > 1 && (has_loops(*kernel.item) || count_if(instructions(*kernel.item), IsaPred<LoadInst>) > 2))
    cases = find_usual_cases(kernel, candidate.passes);
  std::optional<Choice> best;
  for (unsigned along : seq(dimensions)) {
    if (along == across && dimensions > 1) continue;
    // Of three dimensions the first may be short, and is taken only if it shares loads.
    if (Choice choice = weigh(kernel, cases, along, across);
        !best || best->merit() == 0 || choice.merit() > best->merit())
      best = std::move(choice);
  }
  try_layers(kernel, across, *best);
  const Prospect& prospect = best->prospect;
  bool is_turned = across != dimensions - 1;
  if (!prospect.shares() && !is_turned) {
    if (if_shared || prospect.lanes == 1 || has_loops(*kernel.item) || !kernel.interface.has_target(detail::for_opencl))
      return false;
    candidate.keep_to_opencl();
  }
  if (is_turned)
    candidate.notes.emplace_back(
        formatv("the threads lie along dimension {0}, which follows memory better than the last", across));
  if (prospect.shares())
    candidate.notes.emplace_back(
        formatv("neighbours along dimension {0} share work, so a thread runs {1} of them together{2}", best->along,
                prospect.lanes * best->layers,
                !best->cases.empty() && has_loops(*kernel.item) ? ", without loops at the usual sizes" : ""));
  candidate.tiled.plan.kind = is_turned ? detail::tile_kind::turned : detail::tile_kind::lockstep;
  build(candidate, across, *best);
  return true;
}

}  // namespace lambent::compiler::gpu
