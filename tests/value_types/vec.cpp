#include "support/helpers.hpp"

namespace {

constexpr int count = 67;

template <class Vector>
class Vec : public testing::Test {};
using Vectors = testing::Types<lm::float4, lm::double2, lm::half2, lm::uchar4, lm::short8, lm::int16, lm::vec<long, 1>>;
TYPED_TEST_SUITE(Vec, Vectors);

TYPED_TEST(Vec, ComputesElementByElement) {
  using T = TypeParam::value_type;
  constexpr int n = TypeParam::size();
  if (std::is_same_v<T, double> && !lm::device::best().info().has_double) GTEST_SKIP();
  std::vector<TypeParam> in(count), out(count);
  for (int i = 0; i < count * n; ++i) in[i / n][i % n] = T(i % 11);
  const TypeParam offset(3);

  lm::parallel_for(count, [&](int i) {
    TypeParam v = (in[i] * in[i] + offset) * 2;
    v /= 2;
    v[i % n] = in[i][(i + 1) % n];  // at indices that only the run knows
    out[i] = 120 - v;
  });

  for (int i = 0; i < count; ++i) {
    for (int k = 0; k < n; ++k) {
      const int own = (i * n + k) % 11, next = (i * n + (i + 1) % n) % 11;
      ASSERT_EQ(int(out[i][k]), 120 - (k == i % n ? next : own * own + 3)) << "element " << k << " of " << i;
    }
  }
}

TEST(VecMembers, NameTheElementsOfABuffer) {
  lm::buffer<lm::float4> points(count);
  lm::parallel_for(count, [=](int i) {
    points[i].y = i;
    points[i][2 + i % 2] = 1;
  });
  lm::parallel_for(count, [=](int i) { points[i] = {points[i].w, points[i].z, points[i].y, points[i].x}; });
  for (int i = 0; i < count; ++i) EXPECT_EQ(points[i], lm::float4(i % 2, 1 - i % 2, i, 0)) << i;
}

TEST(VecMembers, ConvertCompareAndShift) {
  std::vector<lm::uchar4> pixels(count, {10, 20, 30, 255});
  lm::parallel_for(count, [&](int i) {
    const lm::uint4 wide(lm::float4(pixels[i]) * 0.5f);
    if (wide % 5 != lm::uint4(0)) pixels[i] = lm::uchar4((wide << 1 | 1) ^ i);
  });
  for (int i = 0; i < count; ++i) EXPECT_EQ(pixels[i], lm::uchar4(11 ^ i, 21 ^ i, 31 ^ i, 255 ^ i)) << i;
}

}  // namespace
