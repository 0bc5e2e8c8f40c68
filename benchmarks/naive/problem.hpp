// The data for a kernel, and the check of its result.
#pragma once

#include "cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace naive {

template <class T>
struct Problem {
  Problem(const Case& each, int n) : n(n) {
    const auto count = std::size_t(std::pow(n, each.dimensions)) * each.width;
    if (each.library == Library::sparse) add_sparse_rows();
    a = random_values(each.library == Library::sparse ? columns.size() : count);
    b = random_values(count);
    out = random_values(count);
  }

  Operands<T> operands() { return {.n = n, .a = a, .b = b, .out = out, .starts = starts, .columns = columns}; }

  int n;
  std::vector<T> a, b, out;
  std::vector<int> starts, columns;

 private:
  static std::uint32_t mixed(std::uint64_t number) {
    number *= 0x9e3779b97f4a7c15;
    return std::uint32_t((number ^ number >> 29) * 0xbf58476d1ce4e5b9 >> 32);
  }
  std::uint32_t random() { return mixed(++drawn_); }

  std::vector<T> random_values(std::size_t count) {
    std::vector<T> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = T(mixed(drawn_ + i) % 2048) / 1024 - T(0.9995);
    drawn_ += count;
    return values;
  }

  // Most rows are short, and one in a hundred is long.
  void add_sparse_rows() {
    starts = {0};
    for (int row = 0; row < n; ++row) {
      const unsigned longest = random() % 100 == 0 ? 800 : 24;
      for (unsigned left = random() % longest; left > 0; --left)
        columns.push_back(std::clamp(row + int(random() % 4001) - 2000, 0, n - 1));
      std::sort(columns.begin() + starts.back(), columns.end());
      starts.push_back(int(columns.size()));
    }
  }

  std::uint64_t drawn_ = 0;
};

template <class T>
void compare(const Case& each, const char* peer, const std::vector<T>& ours, const std::vector<T>& theirs) {
  const T tolerance = T(1e-4) * std::abs(*std::ranges::max_element(theirs, {}, [](T x) { return std::abs(x); }));
  if (!std::ranges::equal(ours, theirs, [&](T x, T y) { return std::abs(x - y) <= tolerance; }))
    throw std::runtime_error(fmt::format("{}: the results differ from {}'s", each.name, peer));
}

// Calls run(case, ours, theirs) for each whose name has one of the arguments in it, or for all if there are none.
void for_wanted_cases(std::span<char*> arguments, const std::vector<Case>& theirs, auto run) {
  const std::vector<Case> ours = cases_for_lambent();
  for (std::size_t number = 0; number < ours.size(); ++number) {
    const Case& each = ours[number];
    const auto is_in_name = [&](std::string_view part) { return std::string_view(each.name).find(part) != part.npos; };
    if (arguments.empty() || std::ranges::any_of(arguments, is_in_name))
      std::visit([&]<class K>(K kernel) { run(each, kernel, std::get<K>(theirs[number].kernel)); }, each.kernel);
  }
}

}  // namespace naive
