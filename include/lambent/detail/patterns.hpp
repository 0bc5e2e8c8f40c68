// Each access of a kernel to its arrays: the address, and the tests that lead to it. Unlike a footprint, which is only
// a bound, this can tell exactly which bytes a launch writes, and whether two items meet.
#pragma once

#include <lambent/detail/footprint.hpp>

#include <cstdint>

namespace lambent::detail {

enum class guard_test : std::uint32_t { equal, unequal, less, at_most, unsigned_less, unsigned_at_most };

// A test that an item has passed. Its sides are steps, each made exact by as_signed.
struct access_guard {
  std::int32_t left;
  std::int32_t right;
  guard_test test;
  std::int32_t outer;  // the guard that comes before it, or -1
};

enum pattern_facts : std::uint32_t {
  pattern_reads = 1,
  pattern_writes = 2,
  pattern_is_certain = 4,        // an item that passes its guards makes it, in each iteration of its loops
  pattern_is_atomic = 8,         // or volatile, or a shared update: items may meet there
  pattern_may_keep = 16,         // it may store what was there, as `a[i] = min(a[i], v)` does
  pattern_builds_on_array = 32,  // what it stores follows from what the item has read from the same array
  pattern_is_in_words = 64,      // it covers whole, aligned 32-bit words
  pattern_is_update = 128,       // a shared one, whose result is unused
};

struct access_pattern {
  const char* file;
  std::uint32_t line;
  std::uint32_t array;
  std::uint32_t depth;  // of the containers inside that array's elements through which it goes
  std::int32_t offset;  // the step that gives its first byte, or -1 if unknown
  std::int32_t guard;   // the last one, or -1
  std::uint32_t size;
  std::uint32_t facts;
  std::uint32_t varying_indices;  // a bit for each index that the stored value follows from

  bool writes_atomically() const { return (~facts & (pattern_writes | pattern_is_atomic)) == 0; }
};

}  // namespace lambent::detail
