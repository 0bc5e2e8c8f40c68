#include "memory/range_directory.hpp"

#include <gtest/gtest.h>

#include <random>
#include <span>
#include <vector>

namespace {

using lambent::detail::HostRange;
using lambent::detail::RangeDirectory;
using Copies = RangeDirectory::Copies;

// The same facts, byte by byte.
class RangeDirectories : public testing::Test {
 protected:
  static constexpr HostRange whole{1000, 1012};

  std::span<Copies> bytes_of(HostRange range) {
    return std::span(bytes).subspan(range.begin - whole.begin, range.size());
  }

  void refresh(Copies copy, HostRange range) {
    directory.refresh(copy, range, [&](HostRange part, Copies sources) {
      ASSERT_EQ(range.intersection(part).size(), part.size());
      for (Copies& byte : bytes_of(part)) {
        EXPECT_EQ(byte, sources);
        EXPECT_EQ(byte & copy, 0U);
        byte |= copy;
      }
    });
    for (const Copies byte : bytes_of(range)) EXPECT_NE(byte & copy, 0U);
  }

  RangeDirectory directory{whole};
  std::vector<Copies> bytes = std::vector<Copies>(whole.size(), RangeDirectory::host);
};

TEST_F(RangeDirectories, AgreeWithAFlagForEachByte) {
  std::mt19937 random(1);
  const auto some_range = [&] {
    const std::uintptr_t begin = whole.begin + random() % whole.size();
    return random() % 3 == 0 ? whole : HostRange{begin, begin + 1 + random() % (whole.end - begin)};
  };
  for (int step = 0; step < 20'000 && !HasFailure(); ++step) {
    const Copies copy = Copies{1} << random() % 3;
    const HostRange range = some_range();
    switch (random() % 4) {
      case 0:
        directory.note_written(copy, range);
        std::ranges::fill(bytes_of(range), copy);
        break;
      case 1:
        directory.note_current(copy, range);
        for (Copies& byte : bytes_of(range)) byte |= copy;
        break;
      case 2:
        directory.forget(copy);
        for (Copies& byte : bytes) byte &= ~copy;
        break;
      default: refresh(copy, range);
    }
    const Copies asked = 1 + random() % 7;
    const HostRange where = some_range();
    EXPECT_EQ(directory.is_current(asked, where),
              std::ranges::all_of(bytes_of(where), [&](Copies byte) { return (byte & asked) != 0; }));
  }
}

TEST_F(RangeDirectories, LeaveAPartStaleIfItsCopyFails) {
  directory.note_written(2, {1002, 1004});
  directory.note_written(4, {1006, 1008});
  const auto fail_for_the_second = [](HostRange, Copies sources) {
    if (sources == 4) throw std::runtime_error("no copy");
  };
  EXPECT_THROW(directory.refresh(RangeDirectory::host, whole, fail_for_the_second), std::runtime_error);
  EXPECT_TRUE(directory.is_current(RangeDirectory::host, {1000, 1006}));
  EXPECT_FALSE(directory.is_current(RangeDirectory::host, {1006, 1007}));
}

}  // namespace
