// Where nested containers, and the arrays that hold or overlap them, lie in the one image in which they travel. In the
// image, the pointers of the nested containers are offsets from its start.
#pragma once

#include "placement/host_regions.hpp"

#include <bit>
#include <vector>

namespace lambent::detail {

// Each list is in the order of its addresses, and of its offsets too.
struct ArenaLayout {
  struct Piece {
    HostRange range;
    std::size_t alignment;
    bool is_on_heap;  // so the checks see its end, and it may stay after a launch
    bool is_alive = true;
    bool is_written = false;
    std::size_t offset = 0;
    std::uintptr_t earliest_start = range.begin;  // of the object that it lies in

    HostRange offsets() const { return {offset, offset + range.size()}; }
  };

  // A nested container's pointers.
  struct Slot {
    HostRange range;
    std::uintptr_t first_element;  // that is copied
    std::uintptr_t pointer;        // the first, which may lie outside those
    std::uint64_t pointers;        // as in nested_path
  };

  std::vector<Piece> pieces;     // that are copied
  std::vector<Piece> stretches;  // of pieces and the gaps between those whose distance matters
  std::vector<Slot> slots;
  std::size_t bytes = 0;
  bool has_raw_pointers = false;  // among the slots

  // Calls visit(Piece) for each array that the launch needs in its arena. They may overlap.
  static void for_each_need(const HostRegions& regions, auto&& visit) {
    for (const BoundArray& array : regions.arguments.arrays) {
      if (regions.is_packed(array)) visit(piece_of(array.range, outer_alignment, array.access));
    }
    for (const NestedArray& array : regions.arguments.nested) {
      if (!array.range.empty()) visit(piece_of(array.range, alignment_of(array), array.path->access));
    }
  }
  static Slot slot_of(const NestedArray& array) {
    return {range_at(array.slot, std::bit_width(array.path->pointers) * sizeof(void*)), array.range.begin, array.first,
            array.path->pointers};
  }

  // With the pieces in order, and no offsets yet.
  explicit ArenaLayout(const HostRegions& regions);
  // Takes in what stays of an earlier one, so that kernels that use different containers settle on one arena.
  void join(const ArenaLayout& earlier);
  void assign_offsets();

  // Never 0, which stands for null.
  std::size_t offset_of(std::uintptr_t host_address) const;

 private:
  // The arrays that a kernel takes as parameters keep as much of their host alignment as they do outside an arena.
  static constexpr std::size_t outer_alignment = 256;

  static std::size_t alignment_of(const NestedArray& array);
  static Piece piece_of(HostRange range, std::size_t alignment, std::uint32_t access) {
    return {range, alignment, (access & access_is_on_heap) != 0, true, (access & access_write) != 0};
  }
};

}  // namespace lambent::detail
