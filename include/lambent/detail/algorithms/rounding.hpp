// Keeps the rounding error of a long sum from growing with its length.
#pragma once

#include <lambent/detail/algorithms/launch.hpp>
#include <lambent/detail/algorithms/operators.hpp>
#include <lambent/detail/algorithms/values.hpp>

namespace lambent::detail::algorithms {

// An operator that only chooses one of its operands says so with a member of this name.
template <class Op>
concept chooses = requires { Op::only_chooses; };

// Of an operator whose type of values does not show it.
template <class Op>
inline constexpr bool is_exact = false;

template <class T, class Op>
concept may_round = !std::is_integral_v<T> && !chooses<Op> && !is_exact<Op> && sizeof(T) <= tuning::max_pairwise_bytes;

// Where a second application to each element costs little.
template <class T, class Op>
concept surely_rounds = may_round<T, Op> && (std::is_floating_point_v<T> || standard<Op, std::plus, T>);

// Combines values in order, as the leaves of a balanced tree. Like the digits of a binary counter, two parts of one
// size become one of the next.
template <class T>
class pairwise {
 public:
  bool empty() const { return count_ == 0; }
  // There must be a value.
  const T& total() const { return totals_[parts_ - 1]; }

  void append(T value, const auto& op) {
    LAMBENT_ROLLED for (std::uint64_t digits = count_++; (digits & 1) != 0 || parts_ == most_parts; digits /= 2) value =
        static_cast<T>(op(sums_[--parts_], value));
    sums_[parts_] = totals_[parts_] = value;
    if (parts_ != 0) totals_[parts_] = static_cast<T>(op(totals_[parts_ - 1], value));
    ++parts_;
  }

 private:
  static constexpr int most_parts = 24;

  registers<T, most_parts> sums_, totals_;  // of each part, and of all up to its end
  std::uint64_t count_ = 0;
  int parts_ = 0;
};

// A sum, and what rounding has dropped from it.
template <class T>
struct compensated {
  compensated(T value, T dropped = -T(0)) : sum(value), lost(dropped) {}
  explicit operator T() const { return sum + lost; }

  // By Knuth's two-sum.
  friend compensated operator+(const compensated& a, const compensated& b) {
#ifdef __clang__
#pragma clang fp reassociate(off)
#endif
    const T total = a.sum + b.sum, of_b = total - a.sum;
    const T error = (a.sum - (total - of_b)) + (b.sum - of_b);
    // An infinite total makes that a NaN.
    return {total, a.lost + b.lost + (error < 0 || error > 0 ? error : -T(0))};
  }

  T sum, lost;
};

// What carries a sum of T through a long chain of additions.
template <class T>
struct exact_carry {
  using type = std::conditional_t<std::is_floating_point_v<T>, compensated<T>, T>;
};

}  // namespace lambent::detail::algorithms
