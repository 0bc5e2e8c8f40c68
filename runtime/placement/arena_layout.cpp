#include "placement/arena_layout.hpp"

#include "support/arithmetic.hpp"

#include <bit>

namespace lambent::detail {
namespace {

// Whatever overlaps a vector's elements lies in its allocation.
void merge(std::vector<ArenaLayout::Piece>& pieces) {
  merge_overlapping(pieces, [](ArenaLayout::Piece& kept, const ArenaLayout::Piece& other) {
    kept.alignment = std::max(kept.alignment, other.alignment);
    kept.is_on_heap |= other.is_on_heap;
    kept.is_written |= other.is_written;
    kept.earliest_start = std::min(kept.earliest_start, other.earliest_start);
  });
}

}  // namespace

// Code may rely on more than the elements' type says, as Eigen does on its allocator's 16 bytes.
std::size_t ArenaLayout::alignment_of(const NestedArray& array) {
  const std::size_t actual = std::size_t{1} << std::countr_zero(array.range.begin | outer_alignment);
  return std::max<std::size_t>(actual, array.path->alignment);
}

ArenaLayout::ArenaLayout(const HostRegions& regions) {
  for_each_need(regions, [&](const Piece& piece) { pieces.push_back(piece); });
  merge(pieces);
  for (const Region& region : regions.all) {
    if (region.is_packed && !region.range.empty()) stretches.push_back({region.range, 1, false});
  }
  std::ranges::transform(regions.arguments.nested, std::back_inserter(slots), slot_of);
  merge_overlapping(slots);
  has_raw_pointers = std::ranges::any_of(regions.call.request.descriptor->nested,
                                         [](const nested_path& path) { return path.kind == array_kind::pointer; });
}

void ArenaLayout::join(const ArenaLayout& earlier) {
  has_raw_pointers |= earlier.has_raw_pointers;
  const auto stays = [](const Piece& piece) { return piece.is_on_heap && piece.is_alive; };
  std::ranges::copy_if(earlier.pieces, std::back_inserter(pieces), stays);
  merge(pieces);
  std::vector<Slot> others;
  std::ranges::copy_if(earlier.slots, std::back_inserter(others), [&](const Slot& slot) {
    return std::ranges::any_of(overlapping(earlier.pieces, slot.range), stays) &&
           overlapping(slots, slot.range).empty();
  });
  slots.insert(slots.end(), others.begin(), others.end());
  merge_overlapping(slots);
}

void ArenaLayout::assign_offsets() {
  stretches.insert(stretches.end(), pieces.begin(), pieces.end());
  merge(stretches);
  bytes = outer_alignment;
  for (Piece& stretch : stretches) {
    stretch.offset = bytes + (stretch.range.begin - bytes) % stretch.alignment;
    bytes = stretch.offsets().end;
  }
  bytes = round_up(bytes, outer_alignment);
  auto stretch = stretches.begin();
  for (Piece& piece : pieces) {
    while (stretch->range.end < piece.range.end) ++stretch;
    piece.offset = stretch->offset + (piece.range.begin - stretch->range.begin);
  }
}

std::size_t ArenaLayout::offset_of(std::uintptr_t host_address) const {
  const auto after =
      std::ranges::upper_bound(stretches, host_address, {}, [](const Piece& each) { return each.range.begin; });
  // An empty array need not lie in any piece.
  if (after == stretches.begin() || host_address > after[-1].range.end) return outer_alignment;
  return after[-1].offset + (host_address - after[-1].range.begin);
}

}  // namespace lambent::detail
