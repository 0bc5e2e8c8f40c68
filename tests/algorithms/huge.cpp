// More elements than 32 bits can count. Byte i is i % 251, so every answer has a closed form.
#include "support/helpers.hpp"

namespace {

using Bytes = lm::buffer<std::uint8_t>;

constexpr std::int64_t period = 251, periods = (std::int64_t{1} << 32) / period + 100'000, n = period * periods;
constexpr std::int64_t sum_of_period = period * (period - 1) / 2;

class Huge : public OnDevice {
 protected:
  void SetUp() override {
    const lm::device_info& info = device.info();
    if (!info.is_gpu || info.max_allocation_bytes < 2 * n || info.global_memory_bytes < 6 * n)
      GTEST_SKIP() << "needs a GPU with 26 GB of memory";
    in = Bytes(n, lm::uninitialized);
    lm::parallel_for(queue, n, [&](std::int64_t i) { in[i] = i % period; });
  }

  // Whether element i of `bytes` is the low byte of expected(i).
  bool agrees(const Bytes& bytes, const auto& expected) const {
    int has_error = 0;
    lm::parallel_for(queue, bytes.size(), [&](std::int64_t i) {
      if (bytes[i] != std::uint8_t(expected(i))) lm::atomic_ref(has_error).store(1);
    });
    return has_error == 0;
  }

  Bytes in;
};

TEST_F(Huge, Reductions) {
  EXPECT_EQ(lm::reduce(queue, in, std::int64_t{0}), periods * sum_of_period);
  lm::fill(queue, in.subspan(n - 5, 2), 255);
  EXPECT_EQ(lm::max_element(queue, in), std::size_t{n - 5});
}

TEST_F(Huge, Scan) {
  lm::inclusive_scan(queue, in, in);
  EXPECT_TRUE(
      agrees(in, [](std::int64_t i) { return i / period * sum_of_period + i % period * (i % period + 1) / 2; }));
}

TEST_F(Huge, CopyIf) {
  const Bytes out(n, lm::uninitialized);
  ASSERT_EQ(lm::copy_if(queue, in, out, [](int x) { return x != 0; }), std::size_t{n - periods});
  EXPECT_TRUE(agrees(out.subspan(0, n - periods), [](std::int64_t i) { return 1 + i % (period - 1); }));
}

TEST_F(Huge, Histogram) {
  const lm::buffer<std::int64_t> bins(2);
  lm::histogram(queue, in, bins, [](int x) { return x != 0; });
  EXPECT_EQ(bins.to_vector(), (std::vector{periods, n - periods}));
}

// By radix on CUDA, and by merging on OpenCL.
TEST_F(Huge, Sort) {
  lm::sort(queue, in);
  EXPECT_TRUE(agrees(in, [](std::int64_t i) { return i / periods; }));
}

}  // namespace
