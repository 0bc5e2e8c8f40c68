// Works out a kernel's access patterns for given values and extents. A launch does so with its own, and the compiler
// with samples.
#pragma once

#include "common/affine.hpp"

#include <lambent/detail/patterns.hpp>

#include <optional>
#include <vector>

namespace lambent::detail {

struct PatternTables {
  std::span<const footprint_step> steps;
  std::span<const access_guard> guards;
  std::span<const access_pattern> patterns;
};

struct ItemSpace {
  std::size_t dimensions = 1;
  std::array<Bounds, 3> indices = {};
  std::optional<std::array<std::int64_t, 3>> group = {};  // its extents, over an nd_range
};

// An index is the sum of its digits, each times its weight. It has one digit, unless the kernel divides it by a number:
// then `i / n` and `i % n` are two.
struct Digit {
  std::size_t dimension;
  Wide weight;
  Bounds values;
  bool is_highest;
};

struct Axis {
  Wide stride;
  Bounds values;
  int shared_step = -1;  // if the variable is unknown but the same for all items, the step that gives it

  Bounds span() const { return values * stride; }
};

enum class Presence { never, maybe, surely };

// The first bytes of an access are `start` plus a value of each axis times its stride.
struct AccessShape {
  const access_pattern* pattern = nullptr;
  Presence presence = Presence::maybe;  // for the items within both `digits` and `indices`
  bool is_known = false;
  bool is_exact = false;  // each item reaches all that `repeats` spans
  Wide start = 0;
  std::vector<Axis> digits = {};   // one for each of the model's
  std::vector<Axis> repeats = {};  // within an item: its loops, and numbers of which only bounds are known
  std::array<Bounds, 3> indices = {};

  bool has(pattern_facts fact) const { return (pattern->facts & fact) != 0; }
  bool is_sure() const { return presence == Presence::surely && is_known; }
  // Of all its bytes.
  Bounds hull() const;
};

class AccessModel {
 public:
  AccessModel(const PatternTables& tables, std::span<const std::uint64_t> values, const ItemSpace& items);

  std::span<const Digit> digits() const { return digits_; }
  // One for each pattern.
  std::span<const AccessShape> shapes() const { return shapes_; }

  // The shape with fewer items, all of which lie within its indices. Empty if none is left.
  std::optional<AccessShape> surely_within(const AccessShape& shape) const;
  // Axes that span just the first bytes that the launch reaches, if that is known.
  std::optional<std::vector<Axis>> exact_axes(const AccessShape& shape) const;

 private:
  Bounds indices_spanned(const AccessShape& shape, std::size_t dimension) const;

  std::vector<Digit> digits_;
  std::vector<AccessShape> shapes_;
};

}  // namespace lambent::detail
