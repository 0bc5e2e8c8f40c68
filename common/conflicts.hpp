// What the items of a plain range do to each other through an array.
#pragma once

#include "common/meetings.hpp"

#include <string>
#include <string_view>

namespace lambent::detail {

// Whether it is proved that no two items store to the same byte of the array. Atomics do not count.
bool writes_are_own(const AccessModel& model, std::uint32_t array);

// Whether two items surely do, at most `distance` apart.
bool writes_surely_meet(const AccessModel& model, std::uint32_t array, Wide distance);

// Whether it is proved that items which differ only beyond their first so many indices do not write what another
// uses. Different arrays count as apart, and shared updates may meet each other.
bool iterations_keep_apart(const AccessModel& model, std::size_t same_dimensions);

struct Conflict {
  enum class Kind { dependence, scratch };

  Kind kind;
  const access_pattern* write;
  const access_pattern* read;

  // Completes "the kernel ...".
  std::string what(std::string_view written_name, std::string_view read_name) const;
  const char* advice() const;
};

struct ArrayPair {
  std::uint32_t written;
  std::uint32_t read;
  Wide lead = 0;  // of the second's first byte over the first's
};

// A read that surely sees what another item writes. With a limit on their `distance`, only accesses count that move
// together.
std::optional<Conflict> find_conflict(const AccessModel& model, ArrayPair arrays, Wide distance = any_distance);

}  // namespace lambent::detail
