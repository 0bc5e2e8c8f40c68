// Checked launches over host arrays that do not fit the device.
#include "support/helpers.hpp"

#include <cstdlib>

namespace {

class CheckedStreaming : public OnDevice {
 protected:
  int size = 0;

  void SetUp() override {
    if (!has_own_memory || std::getenv("LAMBENT_MEMORY_LIMIT") == nullptr) GTEST_SKIP() << "the device is too large";
    size = static_cast<int>(device.info().global_memory_bytes / 3);
  }
};

TEST_F(CheckedStreaming, MapsAndReduces) {
  std::vector<int> values(size);
  lm::parallel_for(queue, size, [&](int i) { values[i] = i; });
  EXPECT_EQ(lm::reduce(queue, values, std::int64_t{0}), std::int64_t{size} * (size - 1) / 2);
}

TEST_F(CheckedStreaming, RefusesAnIndexThatMayLeaveItsArray) {
  std::vector<int> values(size);
  const auto launch = [&] { lm::parallel_for(queue, size, [&](int i) { values[i + 1] = i; }); };
  EXPECT_THAT(thrown<lm::out_of_memory>(launch), mentions("values", "--check"));
}

}  // namespace
