#include "addresses/footprint.hpp"

#include "common/affine.hpp"

namespace lambent::detail {
namespace {

// Both ends are included, and at most 2^64 from 0.
struct Interval {
  Wide low;
  Wide high;

  Wide magnitude() const { return std::max(-low, high); }
};

constexpr Wide word_count = Wide{1} << 64;
// Modulo 2^64, and so modulo any smaller power of two.
constexpr Interval any_number{-word_count / 2, word_count / 2 - 1};

Interval bounded(Interval number) { return number.magnitude() <= word_count ? number : any_number; }

Interval at_corners(Interval left, Interval right, auto&& operation) {
  const auto [low, high] = std::minmax({operation(left.low, right.low), operation(left.low, right.high),
                                        operation(left.high, right.low), operation(left.high, right.high)});
  return {low, high};
}

// The numbers that `number` stands for, in the type whose 2^bits values start at `lowest`.
Interval in_type(Interval number, unsigned bits, Wide lowest) {
  const Wide count = Wide{1} << bits;
  const Wide low = lowest + ((number.low - lowest) & (count - 1)), high = low + (number.high - number.low);
  return high < lowest + count ? Interval{low, high} : Interval{lowest, lowest + count - 1};
}

Interval as_signed(Interval number, unsigned bits) { return in_type(number, bits, -(Wide{1} << (bits - 1))); }

Interval product(Interval left, Interval right) {
  if (left.magnitude() > word_count / 2 || right.magnitude() > word_count / 2) return any_number;
  return bounded(at_corners(left, right, [](Wide a, Wide b) { return a * b; }));
}

Interval quotient(Interval left, Interval right) {
  if (right.low <= 0 && right.high >= 0) return {-left.magnitude(), left.magnitude()};
  return at_corners(left, right, [](Wide a, Wide b) { return a / b; });
}

Interval remainder_of(Interval left, Interval right) {
  if (right.low == right.high && right.low > 0 && left.low >= 0 && left.low / right.low == left.high / right.low) {
    return {left.low % right.low, left.high % right.low};
  }
  const Wide largest = std::max<Wide>(right.magnitude() - 1, 0);
  return {left.low < 0 ? -largest : 0, left.high > 0 ? largest : 0};
}

// A larger shift is undefined.
Wide power_of_two(Wide exponent) { return Wide{1} << static_cast<int>(std::clamp<Wide>(exponent, 0, 63)); }

Interval combine(const footprint_step& step, Interval left, Interval right) {
  switch (step.operation) {
    case footprint_operation::as_signed: return as_signed(left, step.bits);
    case footprint_operation::as_unsigned: return in_type(left, step.bits, 0);
    case footprint_operation::every_iteration:
    case footprint_operation::some_iterations: return {0, left.high};
    case footprint_operation::power_of_two: return {power_of_two(left.low), power_of_two(left.high)};
    case footprint_operation::same_for_all: return left;
    case footprint_operation::add: return bounded({left.low + right.low, left.high + right.high});
    case footprint_operation::multiply: return product(left, right);
    case footprint_operation::divide: return quotient(left, right);
    case footprint_operation::remainder: return remainder_of(left, right);
    case footprint_operation::min: return {std::min(left.low, right.low), std::min(left.high, right.high)};
    case footprint_operation::max: return {std::max(left.low, right.low), std::max(left.high, right.high)};
    case footprint_operation::either: return {std::min(left.low, right.low), std::max(left.high, right.high)};
    default: return any_number;
  }
}

}  // namespace

HostRange Offsets::within(std::uintptr_t first, HostRange array) const {
  const auto inside = [&](Wide offset) {
    return static_cast<std::uintptr_t>(std::clamp<Wide>(first + offset, array.begin, std::max(array.begin, array.end)));
  };
  return {inside(low), inside(Wide{high} + 1)};
}

ScratchVector<Offsets> run_footprint(const table<footprint_step>& steps, std::span<const std::uint64_t> values,
                                     const ItemBox& items, Scratch& scratch) {
  auto results = scratch.vector<Interval>(steps.count);
  for (const footprint_step& step : steps) {
    if (step.operation == footprint_operation::constant) {
      results.push_back({step.first, step.second});
    } else if (step.operation == footprint_operation::value) {
      const auto value = static_cast<std::int64_t>(values[step.first]);
      results.push_back({value, value});
    } else if (step.operation == footprint_operation::index) {
      results.push_back({items.begin[step.first], items.end[step.first] - 1});
    } else {
      results.push_back(combine(step, results[step.first], results[step.second]));
    }
  }
  auto offsets = scratch.vector<Offsets>(results.size());
  for (const Interval& result : results) {
    const auto [low, high] = as_signed(result, 64);
    offsets.push_back({static_cast<std::int64_t>(low), static_cast<std::int64_t>(high)});
  }
  return offsets;
}

std::int64_t value_of_step(const footprint_step* steps, std::int64_t number, std::span<const std::uint64_t> values) {
  using enum footprint_operation;
  const auto exact = [&](const auto& itself, const footprint_step& step) -> Wide {
    if (step.operation == constant) return step.first;
    if (step.operation == value) return values[step.first];
    const Wide left = itself(itself, steps[step.first]);
    const Wide right = step.operation >= add ? itself(itself, steps[step.second]) : 0;
    if (step.operation == add) return static_cast<std::uint64_t>(left + right);
    if (step.operation == multiply) return static_cast<std::uint64_t>(left) * static_cast<std::uint64_t>(right);
    return combine(step, {left, left}, {right, right}).low;
  };
  return static_cast<std::int64_t>(exact(exact, steps[number]));
}

std::span<const access_site> sites_of(const kernel_descriptor& descriptor, const array_path& path) {
  const auto number = static_cast<std::uint32_t>(&path - descriptor.arrays.begin());
  const auto [first, last] =
      std::equal_range(descriptor.sites.begin(), descriptor.sites.end(), access_site{nullptr, 0, number, 0, 0},
                       [](const access_site& left, const access_site& right) { return left.array < right.array; });
  return {first, last};
}

bool stays_within(const array_path& path, std::size_t bytes, std::span<const std::uint64_t> values,
                  const ItemBox& items) {
  if (path.footprint.count == 0) return false;
  Scratch scratch;
  const Offsets offsets = run_footprint(path.footprint, values, items, scratch).back();
  return offsets.low >= 0 && static_cast<std::size_t>(offsets.high) < bytes;
}

HostRange touched_part(const array_path& path, std::uintptr_t first, HostRange array,
                       std::span<const std::uint64_t> values, const ItemBox& items) {
  Scratch scratch;
  return path.footprint.count != 0 ? run_footprint(path.footprint, values, items, scratch).back().within(first, array)
                                   : array;
}

}  // namespace lambent::detail
