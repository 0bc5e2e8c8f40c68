// Runs one function of an index in a kernel and in a plain loop, and compares the results.
#pragma once

#include <lambent/lambent.hpp>

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <source_location>
#include <vector>

namespace lm = lambent;

// Few enough for Oclgrind, and no multiple of a vector's or a group's size.
inline constexpr int item_count = 259;

// Well-mixed bits that the compiler cannot see through.
constexpr std::uint64_t noise(std::uint64_t seed) {
  seed = (seed + 1) * 0x9e3779b97f4a7c15;
  seed = (seed ^ (seed >> 29)) * 0xbf58476d1ce4e5b9;
  return seed ^ (seed >> 32);
}

// Lets one kernel return many results.
template <class T = std::uint64_t>
constexpr auto results(auto... values) {
  return std::array<T, sizeof...(values)>{static_cast<T>(values)...};
}

template <class Function>
void compare_with_loop(Function function, auto matches, std::source_location where) {
  std::vector<decltype(function(0))> got(item_count);
  lm::parallel_for(item_count, [&](int i) { got[i] = function(i); });
  for (int i = 0; i < item_count; ++i) {
    const auto wanted = function(i);
    for (std::size_t k = 0; k < wanted.size(); ++k) {
      if (matches(got[i][k], wanted[k])) continue;
      ADD_FAILURE_AT(where.file_name(), static_cast<int>(where.line()))
          << "result " << k << " of item " << i << " is " << got[i][k] << ", not " << wanted[k];
      return;
    }
  }
}

// Equal, zeros in their sign too; or both NaN.
template <class T>
bool is_same_number(T got, T wanted) {
  return got == wanted ? std::signbit(got) == std::signbit(wanted) : std::isnan(got) && std::isnan(wanted);
}

void expect_same(auto function, std::source_location where = std::source_location::current()) {
  compare_with_loop(function, [](auto got, auto wanted) { return is_same_number(got, wanted); }, where);
}

// Finite results may differ by `epsilons` times the type's epsilon, relative to the larger of their size and `floor`.
void expect_close(int epsilons, double floor, auto function,
                  std::source_location where = std::source_location::current()) {
  auto is_close = [=]<class T>(T got, T wanted) {
    const double scale = std::fmax(std::fabs(wanted), std::fmax(floor, std::numeric_limits<T>::min()));
    return is_same_number(got, wanted) ||
           (std::isfinite(wanted) && std::fabs(got - wanted) <= epsilons * std::numeric_limits<T>::epsilon() * scale);
  };
  compare_with_loop(function, is_close, where);
}
