// Which parts of its host arrays some of a launch's items may read and write.
#pragma once

#include "addresses/footprint.hpp"
#include "binding/arguments.hpp"

namespace lambent::detail {

// A smaller one is copied in less time than it takes to start another copy.
inline constexpr std::size_t smallest_gap = std::size_t{256} << 10;

struct ArrayPart {
  HostRange range;
  const char* name;
};

using ArrayParts = ScratchVector<ArrayPart>;

// Host arrays that overlap, or whose addresses the kernel compares, form one region, and lie alike on a device.
struct Region {
  HostRange range;
  const char* name;
  bool is_packed = false;  // in the arena, since it holds or overlaps nested containers
};

// Each list is in order, without overlaps. All that is written counts as touched.
struct RegionUse {
  ArrayParts touched;
  ArrayParts written;

  HostRange hull() const;
};

class HostRegions {
 public:
  HostRegions(const KernelCall& call, const Arguments& arguments);

  const KernelCall& call;
  const Arguments& arguments;
  ScratchVector<Region> all;

  // Null if the items can run in slices. Otherwise the reason, for the user.
  const char* obstacle() const;
  // Whatever is unproven counts as used.
  RegionUse use_of(const Region& region, ItemSlice items, Scratch& scratch, bool seeks_gaps = true) const;

  bool lies_in(const BoundArray& array, const Region& region) const {
    return array.buffer == nullptr && array.used() && array.range.overlaps(region.range);
  }
  bool is_packed(const BoundArray& array) const;
  // A large vector starts 16 bytes into a page, and a GPU would then split each access of a warp. So a region lies on
  // the device as if it began so many bytes sooner, unless the kernel could tell.
  std::size_t skew_of(const Region& region) const;
  // Gives each of the region's arrays address_of(its first byte). One that is empty or only measured still gets its
  // place among the others, if it has one.
  void set_addresses(const Region& region, std::span<DeviceAddress> addresses, auto&& address_of) const {
    for (std::size_t index = 0; index < addresses.size(); ++index) {
      const BoundArray& array = arguments.arrays[index];
      const std::uintptr_t first = array.range.begin;
      const bool follows = first == region.range.end && !array.used() && addresses[index].memory == nullptr;
      if (array.buffer == nullptr && first >= region.range.begin && (first < region.range.end || follows))
        addresses[index] = address_of(first) + (array.first - first);
    }
  }
  // A checked kernel must stay inside its memory even when its arithmetic overflows.
  bool trusts_footprints() const;

 private:
  void add_array(const BoundArray& array, ItemSlice items, int halvings, RegionUse& use) const;
  void add_box(const BoundArray& array, const ItemBox& items, RegionUse& use) const;
  void add_around_gaps(const BoundArray& array, const ItemBox& items, int halvings, RegionUse& use) const;
  std::size_t touched_bytes(const BoundArray& array, std::initializer_list<ItemBox> boxes) const;
};

bool any_overlap(std::span<const ArrayPart> some, std::span<const ArrayPart> others);

}  // namespace lambent::detail
