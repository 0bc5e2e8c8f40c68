#include "captures/usage.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using Kind = Region::Kind;

// A larger copy is better made from memory than from parameters.
constexpr std::int64_t max_fixed_read = 256;

// A container's pointer is never written, so two loads of it agree.
bool are_computed_alike(const Value* some, const Value* other, unsigned depth = 0) {
  constexpr unsigned deepest = 12;
  if (some == other) return true;
  const auto* first = dyn_cast<Instruction>(some);
  const auto* second = dyn_cast<Instruction>(other);
  if (!first || !second || depth == deepest || isa<PHINode, AllocaInst, CallInst>(first) ||
      !first->isSameOperationAs(second) || (isa<LoadInst>(first) && !first->getType()->isPointerTy()))
    return false;
  return all_of(zip(first->operand_values(), second->operand_values()),
                [&](auto pair) { return are_computed_alike(get<0>(pair), get<1>(pair), depth + 1); });
}

class Planner {
 public:
  Planner(Function& entry, const PointsTo& points_to, bool pass_values, Diagnostics& diagnostics)
      : points_to_(points_to),
        regions_(points_to.regions()),
        pass_values_(pass_values),
        diagnostics_(diagnostics),
        loops_(DominatorTree(entry)) {
    usage_.regions.resize(regions_.count());
  }

  Usage plan(Function& entry) {
    std::vector<Access> accesses = accesses_of(entry);
    erase_if(accesses, [&](const Access& access) { return take_hidden_load(access); });
    for (const Access& access : accesses) note_direction(access);
    for (const Access& access : accesses) extend_device_copies(access);
    for (Instruction& instruction : instructions(entry))
      if ((isa<ICmpInst>(instruction) || instruction.getOpcode() == Instruction::Sub) &&
          !points_to_.null_tests.contains(&instruction))
        note_comparison(instruction);
    for (const Access& access : accesses) choose_source(access);
    for (RegionUsage& region : usage_.regions) region.private_copy = merged(std::move(region.private_copy));
    return std::move(usage_);
  }

 private:
  bool is_object(const AccessedBytes& accessed) const { return regions_[accessed.at.region].kind == Kind::object; }
  RegionUsage& usage_of(const AccessedBytes& accessed) { return usage_.regions[accessed.at.region]; }

  bool reads_slot(const Access& access, const AccessedBytes& accessed) const {
    bool found = false;
    if (!access.writes && (accessed.at.is_exact() || access.may_move_address()))
      regions_.for_each_address(accessed,
                                [&](const Part& leaf) { found |= regions_.is_slot(accessed.at.region, leaf); });
    return found;
  }

  bool is_fixed(const Access& access, const AccessedBytes& accessed) const {
    return pass_values_ && access.is_plain && accessed.at.is_exact() && accessed.size <= max_fixed_read &&
           !usage_.is_written(accessed);
  }

  bool take_hidden_load(const Access& access) {
    for (const AccessedBytes& accessed : points_to_.bytes_of(access))
      if (std::optional<RegionId> target = regions_.find_hidden_target(access, accessed); target && is_object(accessed))
        return usage_.hidden_loads.emplace_back(&access.instruction(), *target), true;
    return false;
  }

  bool copies_host_address(const Access& access, const AccessedBytes& accessed) const {
    if (!access.may_move_address() || !regions_[accessed.at.region].is_host()) return false;
    bool found = false;
    regions_.for_each_address(accessed,
                              [&](const Part& leaf) { found |= !regions_.is_slot(accessed.at.region, leaf); });
    return found;
  }

  void note_direction(const Access& access) {
    for (const AccessedBytes& accessed : points_to_.bytes_of(access)) {
      RegionUsage& region = usage_of(accessed);
      region.read |= access.reads;
      region.copies_addresses |= copies_host_address(access, accessed);
      region.written |= access.writes;
      if (access.writes && !is_contained(region.writes, accessed)) region.writes.push_back(accessed);
    }
  }

  void extend_device_copies(const Access& access) {
    for (const AccessedBytes& accessed : points_to_.bytes_of(access))
      if (is_object(accessed) && !reads_slot(access, accessed) && !is_fixed(access, accessed))
        usage_of(accessed).device_copy = usage_of(accessed).device_copy.hull(accessed.bounds());
  }

  // Two captures may be one object, or one may lie in the other. Only their places on the device can tell.
  void note_comparison(const Instruction& comparison) {
    const auto* test = dyn_cast<ICmpInst>(&comparison);
    std::uint32_t flags = detail::access_is_compared | (test && test->isEquality() ? 0 : detail::access_is_measured);
    auto observe = [&](RegionId id) {
      RegionUsage& region = usage_.regions[id];
      region.comparisons |= flags;
      region.read |= !region.written;
      if (regions_[id].kind == Kind::object) region.device_copy = {0, regions_[id].size};
    };
    for (unsigned side : {0, 1}) {
      const Value* other = comparison.getOperand(1 - side);
      for (Location own : points_to_.targets(comparison.getOperand(side))) {
        if (!regions_[own.region].is_host()) continue;
        bool tests_null = isa<ConstantPointerNull>(other) && regions_[own.region].kind == Kind::elements;
        usage_.tests_data_for_null |= tests_null;
        if (tests_null || any_of(points_to_.targets(other), [&](Location theirs) {
              return theirs.region != own.region && regions_[theirs.region].is_host();
            }))
          observe(own.region);
        else if (is_one_of_many_views(own.region) && !points_to_.targets(other).empty() &&
                 !are_in_one_container(comparison.getOperand(side), other))
          usage_.regions[own.region].comparisons |= flags;
      }
    }
  }

  bool is_one_of_many_views(RegionId id) const {
    const Region& region = regions_[id];
    if (!regions_.is_nested(id)) return false;
    const Shape& slot = regions_.layout()[region.slot.shape];
    return slot.kind == Shape::Kind::reference || slot.container != detail::array_kind::begin_end;
  }

  bool are_in_one_container(const Value* some, const Value* other) {
    SmallVector<const Value*, 4> starts;
    for (const Value* side : {some, other}) {
      if (isa<PtrToIntOperator>(side)) side = cast<Operator>(side)->getOperand(0);
      if (!side->getType()->isPointerTy()) return false;
      getUnderlyingObjects(side, starts, &loops_, /*MaxLookup=*/0);
    }
    return all_of(starts, [&](const Value* start) { return are_computed_alike(start, starts.front()); });
  }

  void choose_source(const Access& access) {
    SmallVector<AccessedBytes, 2> footprints = points_to_.bytes_of(access);
    SmallVector<AccessedBytes, 2> redirected;
    for (const AccessedBytes& accessed : footprints) {
      if (!is_object(accessed)) continue;
      RegionUsage& region = usage_of(accessed);
      bool has_slot = reads_slot(access, accessed);
      if (!has_slot && !region.device_copy.empty() && !(footprints.size() == 1 && is_fixed(access, accessed))) {
        region.device_copy = region.device_copy.hull(accessed.bounds());
        continue;
      }
      if (has_slot && reads_written_value(accessed))
        diagnostics_.report(
            access.instruction(),
            "copies '" + regions_[accessed.at.region].name() + "', which holds containers and is being written",
            "use its members one at a time");
      region.private_copy.push_back(accessed.bounds());
      if (!region.device_copy.empty()) redirected.push_back(accessed);
    }
    if (!redirected.empty()) usage_.redirected.emplace_back(access, std::move(redirected));
  }

  // Slots are never written, whatever an imprecise write seems to cover.
  bool reads_written_value(const AccessedBytes& accessed) const {
    if (!usage_.is_written(accessed)) return false;
    bool found = false;
    const Layout& layout = regions_.layout();
    layout.for_each_leaf(regions_[accessed.at.region].whole, accessed.bounds(), Layout::Leaves::all,
                         [&](const Part& leaf) {
                           Span span = layout.span_of(leaf);
                           found |= !regions_.is_slot(accessed.at.region, leaf) && accessed.overlaps(span) &&
                                    usage_.is_written({{accessed.at.region, span.begin, 0, {}}, span.size()});
                         });
    return found;
  }

  const PointsTo& points_to_;
  const Regions& regions_;
  bool pass_values_;
  Diagnostics& diagnostics_;
  LoopInfo loops_;
  Usage usage_;
};

}  // namespace

bool Usage::is_written(const AccessedBytes& accessed) const {
  return any_of(regions[accessed.at.region].writes,
                [&](const AccessedBytes& write) { return write.overlaps(accessed); });
}

Usage find_usage(Function& entry, const PointsTo& points_to, bool pass_values, Diagnostics& diagnostics) {
  return Planner(entry, points_to, pass_values, diagnostics).plan(entry);
}

}  // namespace lambent::compiler
