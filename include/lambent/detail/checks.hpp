// What a kernel that is compiled with --check adds to its descriptor, and the calls that it makes.
#pragma once

#include <lambent/detail/descriptor.hpp>
#include <lambent/detail/linkage.hpp>

#include <cstdint>

namespace lambent::detail {

enum site_flags : std::uint32_t {
  site_reads = 1,
  site_writes = 2,
  site_is_atomic = 4,
  site_only_copies = 8,    // so that it may read what was never set
  site_is_read_only = 16,  // no site of the kernel writes this array
  site_sets_flag = 32,     // it stores `true` at a fixed place, which other items may test meanwhile
  site_has_no_index = 64,  // `what` names a member of an object
};

// More about the fault_site with the same index. For an access, its `what` is such as "wrote cells".
struct checked_site {
  std::int64_t unit;       // of its positions and sizes, how many make an element; 0 if it is no access
  std::int32_t dimension;  // of a buffer that has several, or -1
  std::uint32_t flags;
};

// Filled in with the fault_record, when the site is an access.
struct bounds_record {
  std::int64_t position;
  std::uint64_t size;
};

// From the start of the fault_record.
constexpr std::uint64_t bounds_record_offset(bool kernel_prints) {
  return sizeof(fault_record) + (kernel_prints ? print_capacity * sizeof(std::uint64_t) : 0);
}

// What is known about races before the kernel runs.
enum class independence : std::uint64_t {
  unknown,
  along_rows,  // none between items that differ only in the last index, unless arrays overlap
  by_design,   // the kernel is an algorithm's
};

// Runs one item, and calls the functions below. `ids` are its indices, or its group's ids and then its own. `locals`
// is aligned to local_alignment.
using instrumented_function = void (*)(const std::uint64_t* slots, const std::int64_t* ids, void* locals);

// The kernel always takes a fault_record. Its last variant checks every access.
struct check_plan {
  table<checked_site> sites;
  independence items;
  instrumented_function instrumented;      // null if the kernel has no code for cpu
  std::uint64_t instrumented_local_bytes;  // before the dynamic ones
};

// Sites are numbered as in fault_record.
extern "C" {
// `changes` is 0 for a store of the value that is there already.
LAMBENT_API void lambent_watch_access(const void* address, std::uint64_t bytes, std::uint32_t site,
                                      std::int64_t position, std::uint32_t changes);
LAMBENT_API void lambent_watch_barrier(std::uint32_t site);
// After a barrier, item::local gives this memory out again.
LAMBENT_API void lambent_watch_renewal(const void* address, std::uint64_t bytes);
LAMBENT_API void lambent_watch_acquire();
LAMBENT_API void lambent_watch_release();
}

}  // namespace lambent::detail
