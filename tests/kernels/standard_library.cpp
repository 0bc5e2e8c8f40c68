#include "agreement.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <random>
#include <tuple>
#include <variant>

TEST(StandardLibrary, Algorithms) {
  expect_same([](int i) {
    std::array<int, 20> values;
    for (int k = 0; k < 20; ++k) values[k] = int(noise(i * 20 + k) % 100);
    std::sort(values.begin(), values.end());
    const auto rank = std::lower_bound(values.begin(), values.end(), 50) - values.begin();
    std::rotate(values.begin(), values.begin() + i % 20, values.end());
    return results(rank, values[3], std::accumulate(values.begin(), values.begin() + i % 20, 0),
                   std::gcd(i, values[0]));
  });
}

TEST(StandardLibrary, VocabularyTypes) {
  expect_same([](int i) {
    std::variant<int, float> value = i;
    if (i % 3) value = float(i) / 2;
    const auto bonus = i % 5 ? std::optional(2.f) : std::nullopt;
    return results<float>(std::visit([](auto x) { return float(x); }, value), bonus.value_or(-1),
                          std::tuple(i % 4, i % 3) < std::tuple(2, 1));
  });
}

TEST(StandardLibrary, RandomNumbers) {
  expect_close(4, 1, [](int i) {
    std::minstd_rand generator(i + 1);
    return results<float>(std::uniform_int_distribution(-5, 1000)(generator),
                          std::uniform_real_distribution<float>(-1, 1)(generator),
                          std::bernoulli_distribution(.3)(generator));
  });
}
