#include "captures/regions.hpp"

#include "ir/local_memory.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <numeric>

namespace lambent::compiler {
namespace {

using namespace llvm;
using Kind = Region::Kind;

constexpr std::int64_t unknown_size = std::numeric_limits<int>::max();
constexpr int max_depth = 32;
// How often one kind of pointer may lead to another of its kind. Each link of a tree multiplies the regions.
constexpr int most_links = 8, most_links_among_many = 2;
constexpr std::size_t many_regions = 256;
constexpr std::size_t max_regions_behind_references = 4096;

std::string unqualified_name(const GlobalVariable& variable) {
  std::string name = demangle(variable.getName().split(exposed_infix).first);
  return name.substr(name.find_last_of(":.") + 1);
}

std::int64_t modulo(std::int64_t value, std::int64_t divisor) { return (value % divisor + divisor) % divisor; }

}  // namespace

bool AccessedBytes::overlaps(const AccessedBytes& other) const {
  if (at.region != other.at.region || !bounds().overlaps(other.bounds())) return false;
  std::int64_t period = std::gcd(at.stride, other.at.stride);
  if (period == 0) return true;
  std::int64_t distance = modulo(other.at.offset - at.offset, period);
  return distance < size || period - distance < other.size;
}

Location Regions::add(Region region) {
  regions_.push_back(std::move(region));
  return moved({count() - 1, 0, 0, {}}, regions_.back().origin);
}

Region Regions::global(GlobalVariable& variable) {
  Region region;
  // A constant that holds addresses is data of the host's like any other.
  region.kind =
      variable.hasInitializer() && !variable.getInitializer()->needsRelocation() ? Kind::constant : Kind::object;
  if (region.kind == Kind::constant) return region;
  const auto& described = layout_.tree().globals;
  auto found = described.find(variable.getName().str());
  Member member =
      found != described.end()
          ? found->second
          : Member{unqualified_name(variable), 0, layout_.describe(variable.getValueType(), variable.getDataLayout())};
  region.whole = {member.shape, 0, member.name, member.shape};
  region.size = layout_[member.shape].size;
  return region;
}

Location Regions::start_of(Value& root) {
  if (auto known = roots_.find(&root); known != roots_.end()) return known->second;
  Region region;
  if (is_local(root)) {
    region.kind = Kind::stack;
    region.size = unknown_size;
  } else if (auto* variable = dyn_cast<GlobalVariable>(&root)) {
    region = global(*variable);
  } else if (auto* slot = dyn_cast<AllocaInst>(&root)) {
    std::optional<TypeSize> size = slot->getAllocationSize(slot->getDataLayout());
    region.kind = Kind::stack;
    region.size = size ? std::int64_t(size->getFixedValue()) : unknown_size;
  } else {
    ShapeId body = layout_.tree().body;
    region.kind = Kind::object;
    region.whole = {body, 0, "", body};
    region.size = layout_[body].size;
  }
  region.root = &root;
  region.route = std::to_string(reinterpret_cast<std::uintptr_t>(&root));
  apply_reading(region);
  return roots_[&root] = add(std::move(region));
}

void Regions::apply_reading(Region& region) const {
  auto found = readings_.find(region.route);
  if (found == readings_.end() || !region.is_host()) return;
  const Reading& reading = found->second;
  bool was_object = std::exchange(region.kind, Kind::elements) == Kind::object;
  region.is_unsized |= reading.is_array;
  if (was_object && !region.is_unsized) region.table_bytes = region.size;
  if (!reading.is_untyped && region.origin == 0) return;
  region.whole.shape = layout_[layout_.untyped_pointer()].target;
  region.size = 1;
  region.origin = 0;
}

bool Regions::is_too_deep(const Region& region) const {
  int depth = 0, links = 0;
  for (RegionId above = region.parent; above >= 0; above = regions_[above].parent) {
    ++depth;
    if (region.is_behind_pointer && regions_[above].is_behind_pointer &&
        regions_[above].slot.shape == region.slot.shape)
      ++links;
  }
  return depth > max_depth || links >= (regions_.size() > many_regions ? most_links_among_many : most_links) ||
         (targets_.size() > max_regions_behind_references && depth > max_depth / 4);
}

// It has its parent, slot and route.
Location Regions::add_target(Region region) {
  const Shape& shape = layout_[region.slot.shape];
  region.whole = region.slot;
  region.is_behind_pointer = shape.kind == Shape::Kind::pointer;
  bool is_reference = shape.kind == Shape::Kind::reference;
  bool is_in_array = regions_[region.parent].kind == Kind::elements;
  bool is_handle = shape.kind == Shape::Kind::local || (!is_reference && shape.container == detail::array_kind::buffer);
  if (shape.target < 0) {
    region.kind = Kind::raw;
  } else if (is_in_array && (is_handle || (is_reference && shape.offset != 0))) {
    region.kind = Kind::nested;
  } else if (shape.kind == Shape::Kind::local) {
    region.kind = Kind::stack;
    region.size = unknown_size;
  } else if (is_too_deep(region)) {
    region.kind = Kind::too_deep;
  } else if (targets_.size() > max_regions_behind_references) {
    region.kind = Kind::too_many;
  } else {
    region.kind = shape.kind != Shape::Kind::container && !is_in_array ? Kind::object : Kind::elements;
    region.whole = {shape.target, 0, region.slot.path, shape.target};
    region.size = layout_[shape.target].size;
    region.origin = is_reference ? shape.offset : 0;
    region.is_unsized = is_in_array && region.is_behind_pointer;
    region.may_grow = layout_[shape.target].is_untyped;
    apply_reading(region);
    if (region.kind == Kind::elements && (!is_reference || region.is_unsized)) region.whole.path += "[]";
  }
  return add(std::move(region));
}

Location Regions::target_of(RegionId parent, const Part& leaf) {
  if (auto known = targets_.find({parent, leaf.offset}); known != targets_.end()) return known->second;
  Region region;
  region.parent = parent;
  region.slot = leaf;
  region.route = regions_[parent].route + "/" + std::to_string(leaf.offset);
  return targets_[{parent, leaf.offset}] = add_target(std::move(region));
}

bool Regions::hides_pointer(const AccessedBytes& loaded) const {
  bool is_hidden = regions_[loaded.at.region].is_host();
  for_each_address(loaded, [&](const Part& leaf) { is_hidden &= layout_[leaf.shape].kind == Shape::Kind::mixed; });
  return is_hidden;
}

// All that hide in one array's elements count as one, since only the dry run can tell where they are.
std::pair<RegionId, std::int64_t> Regions::hiding_place(const AccessedBytes& loaded) const {
  return {loaded.at.region, regions_[loaded.at.region].kind == Kind::object ? loaded.bounds().begin : 0};
}

Location Regions::hidden_target_of(const AccessedBytes& loaded) {
  auto [parent, offset] = hiding_place(loaded);
  if (auto known = hidden_targets_.find({parent, offset}); known != hidden_targets_.end()) return known->second;
  Region region;
  region.parent = parent;
  region.slot = layout_.part_around(regions_[parent].whole, loaded.bounds());
  region.slot.shape = layout_.untyped_pointer();
  region.slot.offset = offset;
  region.route = regions_[parent].route + "/hidden" + std::to_string(offset);
  region.is_hidden = true;
  return hidden_targets_[{parent, offset}] = add_target(std::move(region));
}

std::optional<RegionId> Regions::find_hidden_target(const Access& access, const AccessedBytes& accessed) const {
  if (hidden_targets_.empty() || !access.reads || !access.type || !access.type->isPointerTy() ||
      !hides_pointer(accessed))
    return std::nullopt;
  RegionId target = hidden_targets_.at(hiding_place(accessed)).region;
  return regions_[target].is_mappable() ? std::optional(target) : std::nullopt;
}

bool Regions::is_slot(RegionId parent, const Part& leaf) const {
  return layout_.has_slots(leaf.shape) ||
         (layout_[leaf.shape].kind == Shape::Kind::pointer && find_target(parent, leaf));
}

bool Regions::is_nested(RegionId id) const {
  const Region& region = regions_[id];
  return region.kind == Kind::elements && region.parent >= 0 && regions_[region.parent].kind == Kind::elements;
}

bool Regions::is_found_by_dry_run(RegionId id) const {
  const Region& region = regions_[id];
  return is_nested(id) &&
         (region.is_unsized || regions_[region.parent].is_unsized || is_found_by_dry_run(region.parent));
}

std::optional<RegionId> Regions::find_target(RegionId parent, const Part& slot) const {
  auto found = targets_.find({parent, slot.offset});
  if (found == targets_.end() || !regions_[found->second.region].is_mappable()) return std::nullopt;
  return found->second.region;
}

Location Regions::moved(Location from, std::int64_t bytes, std::int64_t stride, bool is_forward) const {
  const Region& region = regions_[from.region];
  Span whole{0, std::max<std::int64_t>(region.size, 1)};
  bool has_addresses = region.kind == Kind::elements && layout_.has_addresses(region.whole.shape);
  // Offsets matter only where pointers may be loaded from.
  if (region.kind != Kind::object && region.kind != Kind::stack && !has_addresses) return {from.region, 0, 1, whole};

  Location to = from;
  to.offset += bytes;
  if (region.kind == Kind::elements) {
    to.offset = modulo(to.offset, whole.end);
    stride = stride % whole.end == 0 ? 0 : std::gcd(stride, whole.end);
  }
  if (stride != 0 && from.is_exact())
    to.span = region.is_host() ? layout_.reach(region.whole.shape, to.offset, stride, is_forward) : whole;
  to.stride = std::gcd(from.stride, stride);
  if (!to.is_exact()) to.offset = modulo(to.offset, to.stride);
  return to;
}

AccessedBytes Regions::bytes_at(Location at, std::optional<std::int64_t> size) const {
  const Region& region = regions_[at.region];
  if (region.kind == Kind::elements && at.is_exact() && (!size || at.offset + *size > region.size))
    return {{at.region, 0, 1, {0, region.size}}, 1};  // it may run on into other elements
  return size ? AccessedBytes{at, *size} : AccessedBytes{moved(at, 0, 1, /*is_forward=*/true), 1};
}

void Regions::for_each_address(const AccessedBytes& accessed, function_ref<void(const Part&)> visit) const {
  const Region& region = regions_[accessed.at.region];
  if (!region.is_host()) return;
  layout_.for_each_leaf(region.whole, accessed.bounds(), Layout::Leaves::addresses, [&](const Part& leaf) {
    if (accessed.overlaps(layout_.span_of(leaf))) visit(leaf);
  });
}

}  // namespace lambent::compiler
