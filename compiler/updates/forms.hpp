// The three families of update. Each function says what the stores to a place do to it, if all do the same.
#pragma once

#include "updates/influence.hpp"

#include <lambent/detail/updates.hpp>

namespace lambent::compiler {

// `+=`, `*=`, `|=`, fmin and their kin: with the identity for each load, each store has the operand of an update.
std::optional<detail::update_kind> find_arithmetic(const Place& place, const Influence& influence);

struct Extreme {
  detail::update_kind kind;
  bool is_plain;  // its tests decide nothing but whether their own candidate wins
};

// `if (v > top) top = v`, std::max and their kin: no store makes the place worse. Even after a stale load, what is
// stored can be the operand of an update.
std::optional<Extreme> find_extreme(const Place& place, const Influence& influence, Places& places);

// `&&` and `||`: the truth that the place keeps once it has it. The stores are of 0 or 1.
std::optional<bool> find_lasting_truth(const Place& place, const Influence& influence, Places& places);

bool holds_a_bool(const Place& place);

}  // namespace lambent::compiler
