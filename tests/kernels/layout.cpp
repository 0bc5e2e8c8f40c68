// Types and constants that other compilers for devices are known to lay out or spell wrongly.
#include "agreement.hpp"

namespace {

struct alignas(128) Wide {
  bool flag;
  double weight;
  unsigned char bytes[3];
  alignas(32) short count;

  bool operator==(const Wide&) const = default;
};

TEST(Layout, PaddedAndOverAlignedElementsWithBoolsAndBytes) {
  const Wide model{true, 0.5, {255, 128, 1}, -2};
  auto update = [model](Wide& cell, int i) {
    Wide own[2] = {cell, model};
    Wide& chosen = own[i % 2];
    chosen.flag = chosen.flag != (chosen.bytes[i % 3] > 127);
    chosen.weight += chosen.bytes[0] + chosen.flag;
    chosen.bytes[1] = (chosen.bytes[1] + chosen.bytes[0]) / 2;
    chosen.count = short(chosen.count + reinterpret_cast<std::uintptr_t>(&cell) % 128);
    cell = chosen;
  };
  std::vector<Wide> wanted(item_count, {false, 2, {200, 100, 0}, 7});
  std::vector<Wide> got = wanted;
  const lm::buffer<Wide> kept(wanted);
  lm::parallel_for(item_count, [&](int i) { update(got[i], i), update(kept[i], i); });
  for (int i = 0; i < item_count; ++i) update(wanted[i], i);
  EXPECT_TRUE(got == wanted && kept.to_vector() == wanted);
}

// The first kernel leaves the vector on the device, where it starts at a whole cache line.
TEST(Layout, AKernelThatLooksAtAnAddressSeesTheHostsAlignment) {
  std::vector<int> numbers(1 << 18);
  lm::parallel_for(numbers.size(), [&](int i) { numbers[i] = i; });
  lm::parallel_for(numbers.size(),
                   [&](int i) { numbers[i] += int(reinterpret_cast<std::uintptr_t>(&numbers[i]) % 128); });
  for (const int i : {0, 5, (1 << 18) - 1})
    EXPECT_EQ(numbers[i], i + reinterpret_cast<std::uintptr_t>(&numbers[i]) % 128);
}

TEST(Layout, ACaptureFarBeyondAnyLimitOnArguments) {
  std::array<int, 20'000> table{};
  for (int k = 0; k < 20'000; ++k) table[k] = int(noise(k));
  expect_same([table](int i) { return results(table[i * 77], table[19'999]); });
}

TEST(Constants, ThatAreNotFiniteOrBarelyAre) {
  using Float = std::numeric_limits<float>;
  using Double = std::numeric_limits<double>;
  expect_same([](int i) {
    static constexpr float floats[] = {
        Float::infinity(), -Float::infinity(), Float::quiet_NaN(), -0.0F, Float::max(), Float::min(), 0.1F};
    return results<double>(floats[i % 7], i % 2 != 0 ? -Double::infinity() : Double::quiet_NaN(),
                           i < 9 ? Double::max() : -0.0, std::fmin(float(i), Float::infinity()),
                           i % 3 != 0 ? Float::quiet_NaN() : Float::lowest());
  });
}

TEST(Barriers, KeepLargePrivateStateInTheLargestGroup) {
  constexpr int length = 512;
  std::vector<std::uint64_t> sums;
  const auto body = [&](lm::item<1> it) {
    std::uint32_t own[length];
    for (int k = 0; k < length; ++k) own[k] = std::uint32_t(it.global_id() + k);
    const auto step = it.broadcast(std::uint32_t(it.local_id()), it.local_size() - 1);
    own[it.local_id() % length] += step;
    it.barrier();
    for (int k = 0; k < length; ++k) sums[it.global_id()] += own[k * 7 % length];
  };
  for (const int size : {3, 100, lm::compile(lm::default_queue().device(), body).max_group_size(), 7}) {
    sums.assign(2 * size, 0);
    lm::parallel_for(lm::nd_range{2 * size, size}, body);
    for (int i = 0; i < 2 * size; ++i) ASSERT_EQ(sums[i], i * length + length * (length - 1) / 2 + size - 1) << i;
  }
}

}  // namespace
