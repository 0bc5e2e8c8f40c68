// Runs an array's footprint: the compiler's record of where in it the items reach.
#pragma once

#include "launch/host_range.hpp"

#include <lambent/detail/descriptor.hpp>

#include <array>
#include <span>

namespace lambent::detail {

// The items from `begin` up to `end` in each index. Not empty.
struct ItemBox {
  std::array<std::int64_t, 6> begin;
  std::array<std::int64_t, 6> end;
};

// A part of `array` outside which the items touch nothing of it. `values` are the kernel's.
HostRange touched_part(const array_path& path, HostRange array, std::span<const std::uint64_t> values,
                       const ItemBox& items);

// Whether the items are sure to touch nothing outside an array of so many bytes.
bool stays_within(const array_path& path, std::size_t bytes, std::span<const std::uint64_t> values,
                  const ItemBox& items);

}  // namespace lambent::detail
