#include "common/meetings.hpp"

#include <ranges>
#include <utility>

namespace lambent::detail {
namespace {

constexpr int most_tries = 4096;

Wide common_divisor(Wide some, Wide other) {
  while (other != 0) some = std::exchange(other, some % other);
  return some;
}

// Seeks values for some unknowns that put their weighted sum in a range, by trying the heaviest first. Strides are
// mostly far apart, which leaves each unknown one or two values to try.
class Equation {
 public:
  // Unless no unknown tells items apart, one that does must not be 0.
  void add(Wide stride, Bounds values, bool tells_items_apart = false) {
    needs_a_difference_ |= tells_items_apart;
    has_no_values_ |= values.empty();
    if (stride == 0) {
      differs_anyway_ |= tells_items_apart && values != Bounds{};
      return;
    }
    const Unknown added{magnitude(stride), stride < 0 ? values * -1 : values, tells_items_apart};
    const auto alike = std::ranges::find_if(unknowns_, [&](const Unknown& each) {
      return each.stride == added.stride && !each.tells_items_apart && !tells_items_apart;
    });
    if (alike != unknowns_.end()) {
      alike->values = alike->values + added.values;
    } else {
      unknowns_.push_back(added);
    }
  }

  // An unknown that is the same for all items drops out, if both sides have it alike.
  void add_repeats(const AccessShape& some, const AccessShape& other) {
    const auto add_side = [&](const AccessShape& side, const AccessShape& opposite, Wide sign) {
      for (const Axis& axis : side.repeats) {
        const auto cancels = [&](const Axis& each) {
          return each.shared_step == axis.shared_step && each.stride == axis.stride;
        };
        if (axis.shared_step < 0 || std::ranges::none_of(opposite.repeats, cancels))
          add(sign * axis.stride, axis.values);
      }
    };
    add_side(some, other, 1);
    add_side(other, some, -1);
  }

  Answer solve(Bounds wanted) {
    if (has_no_values_) return Answer::no;
    std::ranges::sort(unknowns_, std::greater(), &Unknown::stride);
    Bounds rest;
    Wide divisor = 0;
    bool may_differ = false;
    for (Unknown& unknown : unknowns_ | std::views::reverse) {
      unknown.rest = rest;
      unknown.divisor = divisor = common_divisor(unknown.stride, divisor);
      unknown.may_differ = may_differ |= unknown.tells_items_apart && unknown.values != Bounds{};
      rest = rest + unknown.values * unknown.stride;
    }
    return search(0, wanted, differs_anyway_ || !needs_a_difference_);
  }

 private:
  struct Unknown {
    Wide stride;
    Bounds values;
    bool tells_items_apart;
    Bounds rest = {};  // of the sum of those after it
    // Of it and those after it:
    Wide divisor = 0;
    bool may_differ = false;
  };

  Answer search(std::size_t position, Bounds wanted, bool differs) {
    if (position == unknowns_.size()) return differs && wanted.contains({}) ? Answer::yes : Answer::no;
    const Unknown& unknown = unknowns_[position];
    if ((!differs && !unknown.may_differ) || (wanted / unknown.divisor).empty()) return Answer::no;
    const Bounds values = unknown.values.intersection((wanted - unknown.rest) / unknown.stride);
    for (Wide value = values.low; value <= values.high; ++value) {
      if (++tries_ > most_tries) return Answer::unknown;
      const Answer answer = search(position + 1, wanted - Bounds{value, value} * unknown.stride,
                                   differs || (unknown.tells_items_apart && value != 0));
      if (answer != Answer::no) return answer;
    }
    return Answer::no;
  }

  std::vector<Unknown> unknowns_;
  bool needs_a_difference_ = false;
  bool differs_anyway_ = false;
  bool has_no_values_ = false;
  int tries_ = 0;
};

// Where the rest of `some`, less the rest of `other`, must lie for them to share a byte.
Bounds overlapping(const AccessShape& some, const AccessShape& other) {
  const Wide lead = other.start - some.start;
  return {lead - (some.pattern->size - 1), lead + (other.pattern->size - 1)};
}

// Each digit of the item is at its first, second or last value.
Answer meet_one_item(const AccessShape& some, const AccessShape& other, int choice) {
  Equation equation;
  Bounds wanted = overlapping(some, other);
  for (std::size_t digit = 0; digit < some.digits.size(); ++digit, choice /= 3) {
    const Axis &own = some.digits[digit], &fixed = other.digits[digit];
    const Wide value = choice % 3 == 2 ? fixed.values.high : std::min(fixed.values.low + choice % 3, fixed.values.high);
    equation.add(own.stride, own.values - Bounds{value, value}, /*tells_items_apart=*/true);
    wanted = wanted + Bounds{value, value} * (fixed.stride - own.stride);
  }
  equation.add_repeats(some, other);
  return equation.solve(wanted);
}

}  // namespace

bool move_together(const AccessShape& some, const AccessShape& other) {
  return std::ranges::equal(some.digits, other.digits, {}, &Axis::stride, &Axis::stride);
}

Answer overlap(const AccessShape& some, const AccessShape& other) {
  Equation equation;
  for (const Axis& axis : some.digits) equation.add(axis.stride, axis.values);
  for (const Axis& axis : other.digits) equation.add(-axis.stride, axis.values);
  equation.add_repeats(some, other);
  return equation.solve(overlapping(some, other));
}

Answer meet_with_same_indices(const AccessShape& some, const AccessShape& other, std::span<const Digit> digits,
                              std::size_t same_dimensions) {
  const auto is_same = [&](std::size_t digit) { return digits[digit].dimension < same_dimensions; };
  const auto moves_alike = [&](std::size_t digit) {
    return is_same(digit) || some.digits[digit].stride == other.digits[digit].stride;
  };
  const auto positions = std::views::iota(std::size_t{0}, digits.size());
  const bool tells_items_apart = std::ranges::all_of(positions, moves_alike);
  Equation equation;
  for (const std::size_t digit : positions) {
    const Axis &own = some.digits[digit], &others = other.digits[digit];
    if (is_same(digit)) {
      equation.add(own.stride - others.stride, own.values.intersection(others.values));
    } else if (tells_items_apart) {
      equation.add(own.stride, own.values - others.values, /*tells_items_apart=*/true);
    } else {
      equation.add(own.stride, own.values);
      equation.add(-others.stride, others.values);
    }
  }
  equation.add_repeats(some, other);
  return equation.solve(overlapping(some, other));
}

Answer meet(const AccessShape& some, const AccessShape& other, Wide distance) {
  if (move_together(some, other)) {
    Equation equation;
    for (std::size_t digit = 0; digit < some.digits.size(); ++digit) {
      const Bounds apart = some.digits[digit].values - other.digits[digit].values;
      equation.add(some.digits[digit].stride, apart.intersection({-distance, distance}), /*tells_items_apart=*/true);
    }
    equation.add_repeats(some, other);
    return equation.solve(overlapping(some, other));
  }
  if (overlap(some, other) == Answer::no) return Answer::no;
  int choices = 1;
  for (std::size_t digit = 0; digit < std::min<std::size_t>(some.digits.size(), 3); ++digit) choices *= 3;
  for (int choice = 0; choice < choices; ++choice) {
    if (meet_one_item(some, other, choice) == Answer::yes) return Answer::yes;
  }
  return Answer::unknown;
}

}  // namespace lambent::detail
