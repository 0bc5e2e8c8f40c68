// A pointer has no size, so a launch must find out which bytes its items reach. Where the patterns cannot tell, it runs
// on the host just the part of the kernel that computes addresses. That writes none of the user's memory.
#pragma once

#include <cstdint>

namespace lambent::detail {

// Host addresses, widened by each access.
struct reached_bytes {
  std::uint64_t begin = UINT64_MAX;
  std::uint64_t end = 0;
};

// Each thread has its own.
struct dry_run_state {
  reached_bytes* arrays;  // by array_path::mark; the first is for all that no one asks about
  // Notes that an item has read the pointer at `slot`, in a nested_path with that mark.
  reached_bytes* (*find_nested)(dry_run_state* state, std::uint64_t mark, const void* slot);
  std::int64_t group_extent[3];
  std::uint32_t sub_group_size;
  std::uint32_t has_given_up;  // since an address depends on what the kernel writes
};

// For the items of the box [begin, end), also over an nd_range. The parameters are those of a cpu_function.
using dry_run_function = void (*)(const std::uint64_t* slots, const std::int64_t* begin, const std::int64_t* end,
                                  dry_run_state* state);

enum dry_run_flags : std::uint32_t {
  dry_run_needs_disjoint_arrays = 1,  // it takes an item's own stores for what it loads from there later
  dry_run_skips_barriers = 2,         // or fences, after which an item may see what others have written
};

// In bytes from an array's pointer.
struct probe_bounds {
  std::int64_t begin;
  std::int64_t end;
};

struct kernel_descriptor;

struct dry_run_plan {
  dry_run_function function;  // null in a probe
  std::uint32_t array_marks;
  std::uint32_t nested_marks;
  std::uint64_t values;  // as kernel_descriptor::pattern_values
  std::uint64_t flags;
  std::uint64_t* identity;  // one writable word, at first 0, by which the runtime knows its earlier results
  // The same as a kernel for devices with their own memory, or null. Its body is the address of the kernel's body, then
  // probe_bounds for each mark that an item need not report, then more of them, which it widens. It gives up by
  // widening the first of those.
  const kernel_descriptor* probe;
};

}  // namespace lambent::detail
