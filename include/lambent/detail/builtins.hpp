// Operations that the plugin replaces in a kernel. The definitions in the runtime serve the device `host`.
#pragma once

#include <lambent/detail/descriptor.hpp>
#include <lambent/detail/linkage.hpp>
#include <lambent/detail/targets.hpp>

#include <cstddef>
#include <cstdint>

namespace lambent::detail {

extern "C" {
// Saves compile time: the kernel gets code only for these kernel_targets, a constant, and none for disjoint arrays.
LAMBENT_API void lambent_compile_only(std::uint32_t targets) noexcept;
// Asks CUDA to keep the registers few enough for so many groups on a compute unit. A constant; 0 asks nothing.
LAMBENT_API void lambent_keep_resident(std::uint32_t groups) noexcept;
// Belongs in each round of a wait for another group. Gives way for about so long, and stops the item if any has
// faulted, since that may be the one that it waits for.
LAMBENT_API void lambent_pause(std::uint32_t nanoseconds) noexcept;

// A fact of the launch, such as value_kind::group_size. Both arguments must be constants.
LAMBENT_API std::int64_t lambent_launch_value(value_kind kind, int dimension) noexcept;
LAMBENT_API std::int64_t lambent_read_counter(std::int64_t address) noexcept;

// The item's local_linear_id, in a group whose extents are fixed.
LAMBENT_API int lambent_item_number();
LAMBENT_API void lambent_barrier();
// A new object in local memory.
LAMBENT_API void* lambent_local(std::size_t bytes, std::size_t alignment);
// The elements of a local_handle.
LAMBENT_API void* lambent_local_elements(void* identity, std::size_t bytes, std::size_t alignment);
// Local memory with `bytes` for each sub-group, which all group operations share.
LAMBENT_API void* lambent_exchange(std::size_t bytes);

// `lanes` has a bit for each item that the sub-group has.
LAMBENT_API int lambent_sub_group_size() noexcept;
LAMBENT_API void lambent_sub_group_barrier(std::uint32_t lanes) noexcept;
LAMBENT_API std::uint32_t lambent_shuffle(std::uint32_t word, int from, std::uint32_t lanes) noexcept;
LAMBENT_API std::uint32_t lambent_ballot(int predicate, std::uint32_t lanes) noexcept;
// The lanes whose words have the same low byte as this one's.
LAMBENT_API std::uint32_t lambent_match_byte(std::uint32_t word, std::uint32_t lanes) noexcept;
}

}  // namespace lambent::detail
