// Natural numbers in base 10^9, and their decimal form.
#pragma once

#include "modular.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace bigmul {

inline constexpr int limb_digits = 9;
inline constexpr Word limb_base = 1'000'000'000;

using Limbs = std::vector<Word>;  // the least significant first

inline Limbs from_decimal(std::string_view digits) {
  Limbs limbs((digits.size() + limb_digits - 1) / limb_digits);
  for (std::size_t i = 0; i < digits.size(); ++i) {
    Word& limb = limbs[(digits.size() - 1 - i) / limb_digits];
    limb = limb * 10 + (digits[i] - '0');
  }
  return limbs;
}

inline std::string to_decimal(const Limbs& limbs) {
  std::string digits;
  for (Word limb : limbs) {
    for (int k = 0; k < limb_digits; ++k, limb /= 10) digits += char('0' + limb % 10);
  }
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.empty() ? "0" : std::string(digits.rbegin(), digits.rend());
}

}  // namespace bigmul
