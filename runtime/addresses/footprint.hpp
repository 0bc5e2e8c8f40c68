// Runs an array's footprint: the compiler's record of where in it the items reach.
#pragma once

#include "support/extents.hpp"
#include "support/host_range.hpp"
#include "support/scratch.hpp"

#include <lambent/detail/descriptor.hpp>

#include <array>
#include <span>

namespace lambent::detail {

// The items from `begin` up to `end` in each index. Not empty.
struct ItemBox {
  std::array<std::int64_t, 6> begin;
  std::array<std::int64_t, 6> end;

  static ItemBox of(const Extents& extents, ItemSlice slice) {
    return {{slice.begin}, {slice.end, extents.sizes[1], extents.sizes[2]}};
  }
};

// Of bytes, from an array's first. Both ends are included, and either may lie outside the array.
struct Offsets {
  std::int64_t low;
  std::int64_t high;

  // For an array whose offsets count from `first`.
  HostRange within(std::uintptr_t first, HostRange array) const;
};

// What each step of the footprint gives. `values` are the kernel's.
ScratchVector<Offsets> run_footprint(const table<footprint_step>& steps, std::span<const std::uint64_t> values,
                                     const ItemBox& items, Scratch& scratch);

// The number that a step gives, if it follows from the values alone.
std::int64_t value_of_step(const footprint_step* steps, std::int64_t number, std::span<const std::uint64_t> values);

// Where the kernel uses one of its arrays. Empty if the compiler has not said.
std::span<const access_site> sites_of(const kernel_descriptor& descriptor, const array_path& path);

// A part of `array` outside which the items touch nothing of it.
HostRange touched_part(const array_path& path, std::uintptr_t first, HostRange array,
                       std::span<const std::uint64_t> values, const ItemBox& items);

// Whether the items are sure to touch nothing outside an array of so many bytes.
bool stays_within(const array_path& path, std::size_t bytes, std::span<const std::uint64_t> values,
                  const ItemBox& items);

}  // namespace lambent::detail
