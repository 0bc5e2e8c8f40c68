#include "placement/host_regions.hpp"

#include "binding/related_arrays.hpp"
#include "support/arithmetic.hpp"

#include <numeric>

namespace lambent::detail {
namespace {

constexpr int most_halvings = 10;

RegionUse no_use(Scratch& scratch) { return {scratch.vector<ArrayPart>(0), scratch.vector<ArrayPart>(0)}; }

}  // namespace

HostRange RegionUse::hull() const {
  return touched.empty() ? HostRange{} : HostRange{touched[0].range.begin, touched[touched.size() - 1].range.end};
}

HostRegions::HostRegions(const KernelCall& call, const Arguments& arguments)
    : call(call), arguments(arguments), all(call.scratch.vector<Region>(arguments.arrays.size())) {
  for (const BoundArray& array : arguments.arrays) {
    if (array.buffer == nullptr && array.used()) all.push_back({array.range, array.path->name});
  }
  for (const HostRange span : spans_of_related_arrays(arguments))
    all.push_back({span, "arrays whose addresses are compared"});
  merge_overlapping(all);
  for (const NestedArray& array : arguments.nested) {
    for (const HostRange part : {array.range, range_at(array.slot, 1)}) {
      for (Region& region : overlapping(all, part)) region.is_packed = true;
    }
  }
}

bool HostRegions::is_packed(const BoundArray& array) const {
  return array.buffer == nullptr && array.used() &&
         std::ranges::any_of(overlapping(all, array.range), &Region::is_packed);
}

std::size_t HostRegions::skew_of(const Region& region) const {
  constexpr std::size_t kept_alignment = 16;
  if (call.may_see_alignment()) return 0;
  const auto found =
      std::ranges::find_if(arguments.arrays, [&](const BoundArray& array) { return lies_in(array, region); });
  return found != arguments.arrays.end() ? round_down(found->first % buffer_alignment, kept_alignment) : 0;
}

const char* HostRegions::obstacle() const {
  if (call.request.hand_written != nullptr) return "the kernel is hand-written";
  if (call.groups != nullptr) return "it is over an nd_range";
  if (!arguments.nested.empty()) return "the kernel uses containers inside containers";
  return nullptr;
}

bool HostRegions::trusts_footprints() const { return obstacle() == nullptr && !arguments.may_leave_footprints; }

RegionUse HostRegions::use_of(const Region& region, ItemSlice items, Scratch& scratch, bool seeks_gaps) const {
  RegionUse use = no_use(scratch);
  for (const BoundArray& array : arguments.arrays) {
    if (lies_in(array, region)) add_array(array, items, seeks_gaps ? most_halvings : 0, use);
  }
  // What lies between two arrays may be no memory at all.
  merge_overlapping(use.touched);
  merge_overlapping(use.written);
  return use;
}

void HostRegions::add_array(const BoundArray& array, ItemSlice items, int halvings, RegionUse& use) const {
  Scratch scratch;
  RegionUse own = no_use(scratch);
  if (array.overwritten_bytes != 0) {
    const auto start_of = [&](std::int64_t row) {
      return array.first + call.extents.items_in({0, row}) * array.path->overwritten_per_item;
    };
    own.touched.push_back({{start_of(items.begin), start_of(items.end)}, array.path->name});
    own.written.push_back(own.touched[0]);
  } else if (array.path->footprint.count != 0 && trusts_footprints()) {
    add_around_gaps(array, ItemBox::of(call.extents, items), halvings, own);
    merge_close(own.touched, smallest_gap);
    merge_close(own.written, smallest_gap);
  } else {
    own.touched.push_back({array.range, array.path->name});
    own.written.push_back(own.touched[0]);
  }
  for (const ArrayPart& part : own.touched) use.touched.push_back(part);
  array.for_each_written_part([&](HostRange writable) {
    for (const auto& [range, name] : own.written) {
      if (range.overlaps(writable)) use.written.push_back({range.intersection(writable), name});
    }
  });
}

void HostRegions::add_box(const BoundArray& array, const ItemBox& items, RegionUse& use) const {
  Scratch scratch;
  const ScratchVector<Offsets> offsets = run_footprint(array.path->footprint, call.values, items, scratch);
  for (const access_site& site : sites_of(*call.request.descriptor, *array.path)) {
    const ArrayPart part{offsets[site.step].within(array.first, array.range), array.path->name};
    if (part.range.empty()) continue;
    use.touched.push_back(part);
    if ((site.facts & access_is_write) != 0) use.written.push_back(part);
  }
}

// An interval hides the gaps between items that lie far apart, which show between the halves of their box.
void HostRegions::add_around_gaps(const BoundArray& array, const ItemBox& items, int halvings, RegionUse& use) const {
  const std::size_t whole = halvings > 0 && array.range.size() > smallest_gap ? touched_bytes(array, {items}) : 0;
  for (std::size_t dimension = 0; whole > smallest_gap && dimension < call.extents.dimensions; ++dimension) {
    ItemBox first = items, second = items;
    first.end[dimension] = second.begin[dimension] = std::midpoint(items.begin[dimension], items.end[dimension]);
    if (first.end[dimension] == first.begin[dimension] || touched_bytes(array, {first, second}) + smallest_gap > whole)
      continue;
    add_around_gaps(array, first, halvings - 1, use);
    return add_around_gaps(array, second, halvings - 1, use);
  }
  add_box(array, items, use);
}

std::size_t HostRegions::touched_bytes(const BoundArray& array, std::initializer_list<ItemBox> boxes) const {
  Scratch scratch;
  RegionUse use = no_use(scratch);
  for (const ItemBox& items : boxes) add_box(array, items, use);
  merge_close(use.touched, smallest_gap);
  std::size_t bytes = 0;
  for (const ArrayPart& part : use.touched) bytes += part.range.size();
  return bytes;
}

bool any_overlap(std::span<const ArrayPart> some, std::span<const ArrayPart> others) {
  return std::ranges::any_of(some, [&](const ArrayPart& one) {
    return std::ranges::any_of(others, [&](const ArrayPart& other) { return one.range.overlaps(other.range); });
  });
}

}  // namespace lambent::detail
