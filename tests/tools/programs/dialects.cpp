// Compiled with each standard library, as C++20 and as C++23. It prints what it finds wrong.
#include <lambent/lambent.hpp>

#include <algorithm>
#include <array>
#include <complex>
#include <cstdio>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace lm = lambent;

namespace {

void expect(bool holds, std::source_location where = std::source_location::current()) {
  if (!holds) std::printf("line %u fails\n", where.line());
}

void expect_as_loop(const auto& value, std::source_location where = std::source_location::current()) {
  std::vector<long> got(300), wanted(got.size());
  lm::parallel_for(got.size(), [&](int i) { got[i] = value(i); });
  for (int i = 0; i < std::ssize(wanted); ++i) wanted[i] = value(i);
  expect(got == wanted, where);
}

void use_the_library_in_kernels() {
  expect_as_loop([](int i) {
    std::array<int, 30> plain{};
    std::minstd_rand generator(i + 1);
    for (int& each : plain) each = std::uniform_int_distribution(-50, 50)(generator);
    std::array backward = plain;
    std::sort(plain.begin(), plain.begin() + i % 31);
    std::sort(backward.begin(), backward.end(), [](int a, int b) { return a > b; });
    return std::inner_product(plain.begin(), plain.end(), backward.begin(), 0L);
  });
  expect_as_loop([](int i) { return std::lround(std::abs(std::complex(3.0, 4.0) * std::complex(0.0, double(i)))); });
  const std::vector<std::string> words{"", "one", "a word that is too long to lie in its object"};
  const std::vector<std::string_view> views(words.begin(), words.end());
  expect_as_loop([&](int i) { return std::ranges::count(views[i % 3], 'o'); });
  expect_as_loop([&](int i) { return std::ranges::count(words[i % 3], 'o'); });

  std::vector<bool> bits(100'003);
  lm::parallel_for(bits.size(), [&](int i) { bits[i] = i % 3 == 0; });
  expect(std::count(bits.begin(), bits.end(), true) == 33'335);
  expect_as_loop([&read = std::as_const(bits)](int i) { return read[i] ? 1 : 2; });
}

void use_the_runtime() {
  std::vector<int> partly(200'000);
  for (int pass = 0; pass < 3; ++pass) lm::parallel_for(partly.size() - 1, [&](int i) { partly[i] += i % 7; });
  expect(partly[6] == 18 && partly[199'998] == 3 && partly.back() == 0);

  lm::buffer<int> counts(std::vector(100, 0));
  lm::record([&] { lm::parallel_for(100, [=](int i) { ++counts[i]; }); }).run(5).wait();
  expect(lm::reduce(counts, 0) == 500);

  try {
    lm::parallel_for(10, [&](int i) { partly.at(i == 7 ? 200'000 : i) = 0; });
    expect(false);
  } catch (const lm::kernel_error& error) {
    expect(std::string(error.what()).find("item 7") != std::string::npos);
  }
}

#if __cplusplus > 202002L
struct Grid {
  std::vector<int> cells = std::vector<int>(12);
  auto& operator[](this auto& self, int row, int column) { return self.cells[row * 4 + column]; }
};

std::vector<int> squares(9);

struct Negate {
  void operator()(this const Negate&, short i) { squares[i % 9] = -1; }
};

struct Add {
  long operator()(this Add, long a, long b) { return a + b; }
};

void expect_too_many_for_short(const auto& body, std::source_location where = std::source_location::current()) {
  try {
    lm::parallel_for(40'000, body);
    expect(false, where);
  } catch (const lm::usage_error& error) {
    expect(std::string(error.what()).find("40000") != std::string::npos, where);
  }
}

void use_cpp23() {
  Grid grid;
  lm::parallel_for(lm::range{3, 4}, [&](this const auto&, int row, int column) { grid[row, column] = row - column; });
  expect(grid[2, 3] == -1 && grid[2, 0] == 2);
  lm::parallel_for(9uz, [](int i) static {
    [[assume(i < 9)]];
    squares[i] = auto(i) * i;
  });
  expect(squares[8] == 64 && lm::reduce(squares, 0L, Add{}) == 204);
  lm::parallel_for(lm::nd_range{8, 4}, [](lm::item<1> it) static { squares[it.global_id()] = it.local_id(); });
  expect(squares[7] == 3);
  expect_too_many_for_short(Negate{});
  expect_too_many_for_short([](this auto, short i) { squares[i % 9] = -1; });
  expect_too_many_for_short([](short i) static { squares[i % 9] = -1; });

  std::vector<bool> bits(100'003);
  lm::parallel_for(bits.size(), [&](int i) {
    const auto bit = bits[i];
    if (i % 2 == 0) bits[i] = !bit;
  });
  expect(std::count(bits.begin(), bits.end(), true) == 50'002);
}
#else
void use_cpp23() {}
#endif

}  // namespace

int main() {
  use_the_library_in_kernels();
  use_the_runtime();
  use_cpp23();
}
