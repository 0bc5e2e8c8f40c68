// A view's address means on a device what it does on the host.
#include "support/helpers.hpp"

#include <span>
#include <string_view>

namespace {

using Addresses = OnDevice;

TEST_F(Addresses, OfTwoViewsOfOneArrayKeepTheirDistance) {
  const std::string text(3'000'000, 'x');
  for (const std::size_t distance : {3, 4, 2'900'000}) {
    const std::string_view key = std::string_view(text).substr(0, 3),
                           value = std::string_view(text).substr(distance, 5);
    std::vector<long> found(3);
    lm::parallel_for(queue, 1, [&](int) {
      found[0] = value.data() - key.data() + key[0] - value[0];
      found[1] = key.data() + key.size() == value.data();
      found[2] = key.data() < value.data();
    });
    EXPECT_THAT(found, testing::ElementsAre(distance, distance == 3, 1));
  }
}

TEST_F(Addresses, OfViewsInsideAnArrayKeepTheirDistance) {
  const std::string text(500'000, 'x');
  const std::string_view all = text;
  const std::vector<std::string_view> words{all.substr(0, 3), all.substr(1000, 3), all.substr(2000, 0),
                                            all.substr(400'000, 3)};
  std::vector<long> steps(3), starts(4);
  lm::parallel_for(queue, 3, [&](int i) { steps[i] = words[i + 1].data() - words[i].data() + (words[0][i] != 'x'); });
  lm::parallel_for(queue, 4, [&](int i) { starts[i] = words[i].data() - all.data(); });
  EXPECT_THAT(steps, testing::ElementsAre(1000, 1000, 398'000));
  EXPECT_THAT(starts, testing::ElementsAre(0, 1000, 2000, 400'000));
}

TEST_F(Addresses, OfTwoReferencesIntoOneArrayKeepTheirDistance) {
  std::vector<int> numbers(50);
  const int &first = numbers[3], &second = numbers[40];
  long distance = 0;
  lm::parallel_for(queue, 1, [&](int) { distance = &second - &first; });
  EXPECT_EQ(distance, 37);
}

TEST_F(Addresses, OfEmptyViewsAreNullOnlyIfTheyAreOnTheHost) {
  const std::string_view empty = "", none;
  std::vector<int> reserved, found(3);
  reserved.reserve(4);
  lm::parallel_for(queue, 1, [&](int) {
    found[0] = empty.data() == nullptr;
    found[1] = none.data() == nullptr;
    found[2] = reserved.data() == nullptr;
  });
  EXPECT_THAT(found, testing::ElementsAre(0, 1, 0));
}

TEST_F(Addresses, BeyondWhatWasCapturedAreRightWithinOneObject) {
  std::vector<int> numbers(10, 7), sums(8);
  const std::span<int> interior(&numbers[1], 8);
  const auto add_neighbours = [&] {
    lm::parallel_for(queue, 8, [&](int i) { sums[i] = (&interior[i])[-1] + (&interior[i])[1]; });
  };
  struct Base {
    int kind = 1;
  };
  struct Derived : Base {
    int table[4] = {};
  } whole;
  Base& base = whole;
  const auto fill_table = [&] { lm::parallel_for(queue, 4, [&](int i) { static_cast<Derived&>(base).table[i] = i; }); };
  add_neighbours();
  fill_table();
  EXPECT_EQ(sums, std::vector<int>(8, 14));
  EXPECT_EQ(whole.table[3], 3);
  if (!has_own_memory) return;
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::parallel_for(queue, 8, [&](int i) { sums[i] = numbers[i + 3]; }); }),
              mentions("addresses.cpp:", "numbers", "holds 40 bytes", "keep the index within it"));
}

TEST_F(Addresses, OfAViewThatNoItemFollowsMayBeStale) {
  const std::span<const int> stale(reinterpret_cast<const int*>(4096), 100);
  std::vector<int> out(100);
  for (const bool has_input : {out.empty()})
    lm::parallel_for(queue, 100, [&](int i) { out[i] = has_input ? stale[i] : 7; });
  EXPECT_EQ(out, std::vector<int>(100, 7));
}

}  // namespace
