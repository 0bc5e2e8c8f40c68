// Sums of multiples of bounded variables, in numbers wide enough that nothing wraps.
#pragma once

#include <algorithm>
#include <array>
#include <span>

namespace lambent::detail {

__extension__ using Wide = __int128;

constexpr Wide magnitude(Wide number) { return number < 0 ? -number : number; }
// For a positive divisor.
constexpr Wide floor_of(Wide number, Wide divisor) { return number / divisor - (number % divisor < 0 ? 1 : 0); }
constexpr Wide ceiling_of(Wide number, Wide divisor) { return -floor_of(-number, divisor); }

// Both ends are included.
struct Bounds {
  Wide low = 0;
  Wide high = 0;

  bool empty() const { return high < low; }
  bool is_point() const { return low == high; }
  bool contains(Bounds other) const { return low <= other.low && other.high <= high; }
  Bounds intersection(Bounds other) const { return {std::max(low, other.low), std::min(high, other.high)}; }
  Bounds hull(Bounds other) const { return {std::min(low, other.low), std::max(high, other.high)}; }

  bool operator==(const Bounds&) const = default;
  Bounds operator+(Bounds other) const { return {low + other.low, high + other.high}; }
  Bounds operator-(Bounds other) const { return {low - other.high, high - other.low}; }
  Bounds operator*(Wide factor) const {
    return factor < 0 ? Bounds{high * factor, low * factor} : Bounds{low * factor, high * factor};
  }
  // The numbers whose product with `factor`, which is not 0, lies within.
  Bounds operator/(Wide factor) const {
    return factor < 0 ? (*this * -1) / -factor : Bounds{ceiling_of(low, factor), floor_of(high, factor)};
  }
};

class Affine {
 public:
  struct Term {
    int variable;
    Wide factor;  // never 0
  };
  static constexpr std::size_t most_terms = 10;

  explicit Affine(Wide constant = 0) : constant(constant) {}

  Wide constant;

  std::span<const Term> terms() const { return {terms_.data(), count_}; }

  // False if there is no room.
  bool add(Term term) {
    const auto end = terms_.begin() + count_;
    const auto same = std::find_if(terms_.begin(), end, [&](Term each) { return each.variable == term.variable; });
    if (same != end) {
      if ((same->factor += term.factor) == 0) *same = terms_[--count_];
    } else if (term.factor != 0) {
      if (count_ == most_terms) return false;
      terms_[count_++] = term;
    }
    return true;
  }
  bool add(const Affine& other, Wide factor = 1) {
    constant += other.constant * factor;
    return std::ranges::all_of(other.terms(),
                               [&](Term term) { return add(Term{term.variable, term.factor * factor}); });
  }

 private:
  std::size_t count_ = 0;
  std::array<Term, most_terms> terms_;
};

}  // namespace lambent::detail
