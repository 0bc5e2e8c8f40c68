#include "captures/pointer_uses.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

class PointerUses {
  using Kind = Region::Kind;

 public:
  PointerUses(Function& entry, PointsTo& points_to, Readings& readings, const Diagnostics& diagnostics)
      : entry_(entry),
        data_layout_(entry.getDataLayout()),
        points_to_(points_to),
        regions_(points_to.regions()),
        layout_(regions_.layout()),
        readings_(readings),
        diagnostics_(diagnostics),
        accesses_(accesses_of(entry)) {}

  // Adds to the readings.
  void examine() {
    leave_unused_pointers();
    for (Instruction& instruction : instructions(entry_)) {
      if (auto* address = dyn_cast<GetElementPtrInst>(&instruction)) examine(*address);
      if (auto* comparison = dyn_cast<ICmpInst>(&instruction)) examine(*comparison);
      if (isa<PtrToIntInst>(instruction))
        for (Location at : points_to_.targets(&instruction)) need_real_address(regions_[at.region]);
    }
    for (const Access& access : accesses_)
      for (const AccessedBytes& accessed : points_to_.bytes_of(access)) examine(access, accessed);
  }

  // An object is sure to exist if every item that ends has used it, or something behind it.
  void find_dangling() {
    DominatorTree dominators(entry_);
    auto ends = to_vector(make_filter_range(make_pointer_range(entry_),
                                            [](BasicBlock* block) { return isa<ReturnInst>(block->back()); }));
    std::vector<bool> is_sure(regions_.count());
    for (const Access& access : accesses_) {
      PointsTo::Targets targets = points_to_.targets(access.pointer->get());
      if (targets.size() != 1 || !access.size ||
          !all_of(ends, [&](BasicBlock* end) { return dominators.dominates(access.instruction().getParent(), end); }))
        continue;
      for (RegionId id = targets[0].region; id >= 0; id = regions_[id].parent) is_sure[id] = true;
    }
    for (RegionId id = 0; id < regions_.count(); ++id) {
      Region& region = regions_[id];
      if (region.parent < 0 || region.is_unsized || regions_.is_nested(id)) continue;
      region.may_dangle =
          region.may_grow || (!is_sure[id] && (region.is_behind_pointer || regions_[region.parent].may_dangle));
    }
  }

 private:
  bool is_behind_reference(const Region& region) const {
    return region.parent >= 0 && region.is_host() && layout_[region.slot.shape].kind == Shape::Kind::reference;
  }
  bool is_view(const Region& region) const {
    if (region.kind != Kind::elements || region.parent < 0) return false;
    const Shape& slot = layout_[region.slot.shape];
    return !slot.is_on_heap &&
           (slot.container == detail::array_kind::begin_count || slot.container == detail::array_kind::begin_fixed);
  }

  void read_as_array(const Region& region) {
    if (!region.is_unsized) readings_[region.route].is_array = true;
  }
  void read_as_bytes(const Region& region) {
    if (!region.is_unsized || !layout_[region.whole.shape].is_untyped) readings_[region.route] = {true, true};
  }
  // An object's private copy is never null, and is nowhere near any other.
  void need_real_address(const Region& region) {
    if (region.kind == Kind::object && region.is_behind_pointer) read_as_array(region);
  }

  // The end of a range is never followed, but must move to the device with its beginning.
  void leave_unused_pointers() {
    std::vector<bool> is_used(regions_.count());
    for (RegionId id = 0; id < regions_.count(); ++id)
      is_used[id] = regions_[id].is_host() && !regions_[id].is_behind_pointer;
    for (const Access& access : accesses_)
      for (Location at : points_to_.targets(access.pointer->get())) is_used[at.region] = true;
    for (bool changed = true; std::exchange(changed, false);)
      for (Instruction& instruction : instructions(entry_)) {
        if (!isa<ICmpInst>(instruction) && instruction.getOpcode() != Instruction::Sub) continue;
        PointsTo::Targets both = points_to_.targets(instruction.getOperand(0));
        append_range(both, points_to_.targets(instruction.getOperand(1)));
        if (none_of(both, [&](Location at) { return is_used[at.region] && regions_[at.region].is_host(); })) continue;
        for (Location at : both) {
          changed |= !is_used[at.region];
          is_used[at.region] = true;
        }
      }
    for (RegionId id = 0; id < regions_.count(); ++id)
      if (!is_used[id] && regions_[id].is_behind_pointer) regions_[id].kind = Kind::raw;
  }

  void examine(ICmpInst& comparison) {
    PointsTo::Targets both = points_to_.targets(comparison.getOperand(0));
    append_range(both, points_to_.targets(comparison.getOperand(1)));
    if (both.empty()) return;
    bool tests_null = any_of(comparison.operands(), IsaPred<ConstantPointerNull>);
    const Region& first = regions_[both[0].region];
    if (tests_null && comparison.isEquality() && both.size() == 1 && first.is_behind_pointer && first.is_host() &&
        regions_[first.parent].kind == Kind::object && any_of(comparison.operands(), [&](Value* operand) {
          auto* load = dyn_cast<LoadInst>(operand);
          PointsTo::Targets from = load ? points_to_.targets(load->getPointerOperand()) : PointsTo::Targets();
          return from.size() == 1 && from[0].region == first.parent;
        })) {
      points_to_.null_tests[&comparison] = both[0].region;
    } else if (tests_null || any_of(both, [&](Location at) { return at.region != both[0].region; })) {
      for (Location at : both) need_real_address(regions_[at.region]);
    }
  }

  void examine(GetElementPtrInst& address) {
    if (address.getNumIndices() == 0 || !address.getSourceElementType()->isSized()) return;
    auto size = std::int64_t(data_layout_.getTypeAllocSize(address.getSourceElementType()).getFixedValue());
    auto* count = dyn_cast<ConstantInt>(address.getOperand(1));
    for (Location base : points_to_.targets(address.getPointerOperand())) {
      Region& region = regions_[base.region];
      if (!region.is_host() || region.parent < 0) continue;
      bool steps = !count || !count->isZero();
      if (is_view(region)) {
        region.may_stray |= steps && !regions_.is_nested(base.region) && diagnostics_.is_users_own(address);
        continue;
      }
      if (!region.is_behind_pointer && !is_behind_reference(region)) continue;
      if (steps) examine_step(address, base, size);
      if (address.getSourceElementType()->isAggregateType() && base.is_exact() && base.offset + size > region.size)
        examine_cast(address, region);
      bool is_beyond_type =
          region.may_grow && base.is_exact() && !Span{0, region.size}.contains({base.offset, base.offset + size});
      if ((region.kind == Kind::object && is_beyond_type && !address.hasAllConstantIndices()) ||
          is_open_ended(address, base))
        read_as_bytes(region);
    }
  }

  // Clang credits a derived object with only its base's alignment, and an update needs its own.
  void restore_alignment(GetElementPtrInst& member) const {
    APInt offset(64, 0);
    if (!member.accumulateConstantOffset(data_layout_, offset)) return;
    Align known = commonAlignment(data_layout_.getABITypeAlign(member.getSourceElementType()), offset.getZExtValue());
    for (User* user : member.users()) {
      if (auto* load = dyn_cast<LoadInst>(user)) load->setAlignment(std::max(load->getAlign(), known));
      if (auto* store = dyn_cast<StoreInst>(user); store && store->getPointerOperand() == &member)
        store->setAlignment(std::max(store->getAlign(), known));
    }
  }

  void examine_cast(GetElementPtrInst& member, Region& region) {
    if (layout_[region.whole.shape].kind == Shape::Kind::record) restore_alignment(member);
    if (region.kind == Kind::object)
      region.may_grow = true;
    else if (!region.is_unsized || layout_.has_addresses(region.whole.shape))
      read_as_bytes(region);
  }

  // C ends a struct with an array of no or one element, and allocates more.
  bool is_open_ended(const GetElementPtrInst& address, Location base) const {
    const Region& region = regions_[base.region];
    auto* array = dyn_cast<ArrayType>(address.getSourceElementType());
    if (!array || array->getNumElements() > 1 || address.hasAllZeroIndices()) return false;
    return array->getNumElements() == 0 || (region.is_behind_pointer && diagnostics_.is_users_own(address));
  }

  void examine_step(const GetElementPtrInst& address, Location base, std::int64_t stride) {
    Region& region = regions_[base.region];
    if (region.is_unsized) return;
    std::optional<Part> member = base.is_exact() ? layout_.array_around(region.whole.shape, base.offset) : std::nullopt;
    bool is_in_member = base.is_exact() ? member && layout_.span_of(*member).size() > stride : base.span.begin != 0;
    PointsTo::Targets results = points_to_.targets(&address);
    auto holds_for_result = [&](auto test) {
      return all_of(results, [&](Location at) { return at.region != base.region || test(at); });
    };
    bool is_fixed = region.kind == Kind::object && holds_for_result([](Location at) { return at.is_exact(); });
    if (is_fixed && holds_for_result([&](Location at) { return at.offset >= 0 && at.offset < region.size; })) return;

    bool takes_whole_objects = stride % std::max<std::int64_t>(region.size, 1) == 0;
    if (region.is_behind_pointer) {
      if (is_fixed && (region.may_grow || !takes_whole_objects))
        region.may_grow = true;
      else if (!is_in_member || region.may_grow || (base.is_exact() && member->offset == 0))
        read_as_array(region);
    } else if (layout_[region.whole.shape].kind != Shape::Kind::array && diagnostics_.is_users_own(address)) {
      if (takes_whole_objects)
        read_as_array(region);
      else if (is_fixed && !is_in_member)
        region.may_grow = true;
    }
  }

  void examine(const Access& access, const AccessedBytes& accessed) {
    Region& region = regions_[accessed.at.region];
    if (!region.is_host()) return;
    if (follows_one_of_many_pointers(access, accessed)) readings_[region.route].is_untyped = true;
    if (region.kind != Kind::object || region.parent < 0) return;
    bool is_inside = Span{0, region.size}.contains(accessed.bounds());
    if (region.is_behind_pointer && (!access.size || (!is_inside && !region.may_grow))) read_as_array(region);
    // Only what is read at fixed places can be taken from an object whose end is unknown.
    bool is_value = !access.writes && access.is_plain && accessed.at.is_exact();
    if (region.may_grow && !is_value && (!is_inside || layout_[region.whole.shape].is_untyped)) read_as_bytes(region);
  }

  bool follows_one_of_many_pointers(const Access& access, const AccessedBytes& accessed) const {
    const Region& region = regions_[accessed.at.region];
    bool found = false;
    if (access.reads && access.may_move_address() && (!accessed.at.is_exact() || accessed.size > word))
      regions_.for_each_address(accessed, [&](const Part& leaf) {
        std::optional<Part> array = layout_.array_around(region.whole.shape, leaf.offset);
        found |= array && !layout_.has_slots(array->shape) && regions_.is_slot(accessed.at.region, leaf) &&
                 layout_.is_too_long_to_list(array->shape);
      });
    return found;
  }

  Function& entry_;
  const DataLayout& data_layout_;
  PointsTo& points_to_;
  Regions& regions_;
  const Layout& layout_;
  Readings& readings_;
  const Diagnostics& diagnostics_;
  std::vector<Access> accesses_;
};

}  // namespace

PointsTo follow_pointers(Function& entry, Layout& layout, const Diagnostics& diagnostics) {
  for (Readings readings;;) {
    PointsTo points_to(entry, layout, readings);
    Readings before = readings;
    PointerUses uses(entry, points_to, readings, diagnostics);
    uses.examine();
    if (readings != before) continue;
    uses.find_dangling();
    return points_to;
  }
}

}  // namespace lambent::compiler
