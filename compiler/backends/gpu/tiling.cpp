#include "backends/gpu/tiling.hpp"

#include "analysis/item_memory.hpp"
#include "backends/gpu/rewrites.hpp"
#include "backends/gpu/tuning.hpp"
#include "backends/gpu/unrolling.hpp"
#include "backends/gpu/usual_cases.hpp"
#include "ir/shared_update.hpp"
#include "ir/target.hpp"
#include "optimize/derived_kernels.hpp"
#include "optimize/flat_index.hpp"
#include "optimize/straight_code.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lambent::compiler::gpu {
namespace {

using namespace llvm;

constexpr std::uint32_t gpu_targets = detail::for_cuda | detail::for_opencl;

// They hold for one run of the item, or of a step, and so not for copies that are mixed.
void drop_hints(Function& item) {
  for (Instruction& instruction : make_early_inc_range(instructions(item))) {
    instruction.setMetadata(LLVMContext::MD_alias_scope, nullptr);
    instruction.setMetadata(LLVMContext::MD_noalias, nullptr);
    if (auto* hint = dyn_cast<IntrinsicInst>(&instruction); hint && hint->isAssumeLikeIntrinsic() && hint->use_empty())
      hint->eraseFromParent();
  }
}

TiledKernel prepare(const Kernel& kernel) {
  static_assert(detail::tile_value_count == 5);
  TiledKernel tiled{with_more_parameters(kernel, {}, {"first", "end_0", "end_1", "end_2", "run_log2"})};
  Interface& interface = tiled.kernel.interface;
  interface.only_targets = gpu_targets;
  interface.is_tiled = true;
  tiled.guard = detail::on_gpu | detail::if_tiles_pay;
  tiled.plan.row_length = tiled.plan.loop_steps = tiled.plan.run_array = tiled.plan.first_store = -1;
  make_updates_atomic(*tiled.kernel.item);
  drop_hints(*tiled.kernel.item);
  if (interface.nested.empty()) {
    tiled.guard |= detail::if_arrays_are_disjoint;
    for (unsigned array : seq<unsigned>(interface.arrays.size()))
      tiled.kernel.item->addParamAttr(array, Attribute::NoAlias);
  }
  return tiled;
}

std::optional<TiledKernel> as_plane(TiledKernel& line, PassRunner& passes) {
  Kernel& kernel = line.kernel;
  LoopAnalyses analyses(*kernel.item);
  auto step_of = [&](const Value& number, TilePlan& plan) {
    return add_number(kernel, analyses.evolution, analyses.evolution.getSCEV(const_cast<Value*>(&number)), plan.steps);
  };
  TilePlan unused = line.plan;
  std::optional<Unflattened> flat =
      unflatten(*kernel.item, [&](const Instruction& number) { return step_of(number, unused) >= 0; }, passes);
  if (!flat) return std::nullopt;

  static_assert(detail::unflattened_value_count == detail::tile_value_count + 5);
  TiledKernel plane{
      with_more_parameters(kernel, {}, {"row_length", "first_row", "first_column", "last_row", "last_column"}),
      line.plan, line.guard};
  Function& body = *plane.kernel.module->getFunction(flat->item->getName());
  flat->item->eraseFromParent();
  plane.plan.row_length = step_of(*flat->row_length, plane.plan);
  if (plane.plan.row_length < 0) return std::nullopt;
  Type* type = flat->row_length->getType();
  plane.plan.shortest_row = shortest_row;
  plane.plan.index_limit =
      maxIntN(std::min(type->getIntegerBitWidth(), kernel.index(0)->getType()->getIntegerBitWidth()));

  Function* old = plane.kernel.item;
  SmallVector<Type*> types(old->getFunctionType()->params().drop_back());
  types.append(2, type);
  Function& item = *Function::Create(FunctionType::get(old->getReturnType(), types, false), Function::ExternalLinkage,
                                     "", *plane.kernel.module);
  item.takeName(old);
  for (auto [from, to] : zip(drop_end(old->args()), item.args())) {
    if (from.hasNoAliasAttr()) to.addAttr(Attribute::NoAlias);
    to.takeName(&from);
  }
  old->eraseFromParent();
  plane.kernel.item = &item;
  plane.kernel.interface.dimensions = 2;

  IRBuilder<> builder(BasicBlock::Create(item.getContext(), "start", &item));
  SmallVector<Value*> arguments(make_pointer_range(item.args()));
  unsigned first_added = kernel.interface.arrays.size() + kernel.interface.values.size();
  // The body takes those five after any fault record.
  std::rotate(arguments.begin() + first_added, arguments.begin() + first_added + 5, arguments.end() - 2);
  for (auto [argument, parameter] : zip(arguments, body.args())) {
    argument = builder.CreateTrunc(argument, parameter.getType());
    if (parameter.getRange()) cast<Argument>(argument)->addAttr(parameter.getAttribute(Attribute::Range));
  }
  builder.CreateCall(&body, arguments);
  builder.CreateRetVoid();
  body.setAttributes({});
  inline_everywhere(body);
  return plane;
}

// The two are the same kernel, unless its one index can be taken as two.
const Candidate* rewrite(Candidate& as_given, Candidate& in_planes) {
  bool has_two_forms = &as_given.tiled != &in_planes.tiled;
  if (spread_loops(as_given)) return &as_given;
  for (const Candidate* each : {&as_given, &in_planes})
    if (has_loops(each->item()) && (each == &as_given || has_two_forms))
      unroll_short_loops(each->item(), each->passes, tuning::max_fully_unrolled);
  if (!has_loops(as_given.item())) as_given.obstacles.clear();
  if (transpose_loads(in_planes)) return &in_planes;
  if (stage_structs(as_given)) return &as_given;
  if (has_two_forms && take_several_items(in_planes, /*if_shared=*/true)) return &in_planes;
  return take_several_items(as_given, /*if_shared=*/false) ? &as_given : nullptr;
}

}  // namespace

std::optional<TiledKernel> tile(const Kernel& kernel, PassRunner& passes, Report& report) {
  const Interface& interface = kernel.interface;
  if (!interface.has_independent_items() || interface.has_tiny_launch || interface.only_targets ||
      !interface.has_target(gpu_targets) || interface.arrays.empty() || cost_of(*kernel.item) > tuning::max_item_cost ||
      interface.parameter_bytes() + 8 * detail::unflattened_value_count > opencl_parameter_bytes)
    return std::nullopt;
  TiledKernel given = prepare(kernel);
  if (may_wait_for_others(given.kernel, ItemMemory(given.kernel))) return std::nullopt;
  std::optional<TiledKernel> plane = interface.dimensions == 1 ? as_plane(given, passes) : std::nullopt;

  Report obstacles, notes;
  auto candidate_for = [&](TiledKernel& tiled) {
    if (has_loops(*tiled.kernel.item)) passes.run(*tiled.kernel.item, "loop-simplify,lcssa");
    return Candidate{tiled, unsigned(interface.arrays.size() + interface.values.size()), passes, notes, obstacles};
  };
  Candidate as_given = candidate_for(given), in_planes = plane ? candidate_for(*plane) : as_given;
  auto share_loop = [](Candidate& candidate) { return tile_product(candidate) || slide_window(candidate); };
  const Candidate* chosen = share_loop(in_planes) ? &in_planes : nullptr;
  // Only those two gain by a loop without its branches or its borders, so that is tried on a copy.
  std::optional<TiledKernel> copy;
  std::optional<Candidate> changed;
  auto retry = [&](function_ref<bool(Kernel&)> change) {
    if (chosen || obstacles.empty()) return;
    copy = {in_planes.kernel().clone(), in_planes.tiled.plan, in_planes.tiled.guard};
    if (!change(copy->kernel)) return;
    Report earlier = std::exchange(obstacles, {});
    if (share_loop(changed.emplace(candidate_for(*copy)))) chosen = &*changed;
    if (obstacles.empty()) obstacles = std::move(earlier);
  };
  retry([](Kernel& each) { return straighten_loops(*each.item); });
  if (!chosen && !obstacles.empty() && has_clipped_window(in_planes.kernel()))
    retry([&](Kernel& each) { return split_at_borders(each, passes); });
  if (!chosen) chosen = rewrite(as_given, in_planes);
  if (chosen && chosen->tiled.plan.row_length >= 0)
    report.emplace_back("the index is taken as two, for its quotient and its remainder");
  append_range(report, notes);
  if (!chosen || chosen->tiled.plan.kind == detail::tile_kind::lockstep) append_range(report, obstacles);
  return chosen ? std::optional(std::move(chosen->tiled)) : std::nullopt;
}

}  // namespace lambent::compiler::gpu
