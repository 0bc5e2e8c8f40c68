// Kernels so long that their functions are split into several.
#include "cpu_test.hpp"

#include <numeric>

namespace {

constexpr int item_count = 192, group_size = 32;

// The steps stand one after another in the code, as no loop would.
template <int Count>
void repeat(auto&& step) {
  [&]<int... K>(std::integer_sequence<int, K...>) { (step(K), ...); }(std::make_integer_sequence<int, Count>());
}

unsigned stir(unsigned value, int step, const std::vector<unsigned>& table) {
  if (value % 3 == 0) return value * 7 + step;
  for (unsigned k = value % 4; k > 0; --k) value += table[(value + step) % item_count];
  return value;
}

class LongKernels : public testing::Test {
 protected:
  LongKernels() { std::iota(table.begin(), table.end(), 11); }

  std::vector<unsigned> table = std::vector<unsigned>(item_count), got = table, wanted = table;
};

TEST_F(LongKernels, OfBranchesAndLoops) {
  const auto stirred = [&](unsigned value) {
    repeat<110>([&](int step) { value = stir(value, step, table); });
    return value;
  };
  lm::parallel_for(item_count - 1, [&](int i) {
    cpu_only();
    got[i] = stirred(i);
  });
  for (int i = 0; i < item_count - 1; ++i) wanted[i] = stirred(i);
  EXPECT_EQ(got, wanted);
}

TEST_F(LongKernels, OfBarriers) {
  constexpr int steps = 20;
  lm::parallel_for(lm::nd_range{item_count, group_size}, [&](lm::item<1> it) {
    cpu_only();
    auto& shared = it.local<unsigned[2][group_size]>();
    unsigned value = it.global_id();
    repeat<steps>([&](int step) {
      shared[step % 2][it.local_id()] = stir(value, step, table);
      it.barrier();
      value = shared[step % 2][it.local_id() ^ 1];
    });
    got[it.global_id()] = value;
  });
  std::iota(wanted.begin(), wanted.end(), 0);
  for (int step = 0; step < steps; ++step) {
    for (unsigned& value : wanted) value = stir(value, step, table);
    for (int i = 0; i < item_count; i += 2) std::swap(wanted[i], wanted[i + 1]);
  }
  EXPECT_EQ(got, wanted);
}

// Each region is then a function, and what the group has once passes from one to the next.
TEST_F(LongKernels, OfVeryManyBarriersInALoop) {
  const auto mix = [&](const lm::queue& queue, std::vector<unsigned>& results) {
    lm::parallel_for(queue, lm::nd_range{item_count, group_size}, [&](lm::item<1> it) {
      cpu_only();
      auto& shared = it.local<unsigned[2][group_size]>();
      unsigned own[3] = {unsigned(it.global_id()), 1, 2}, common = it.group_id();
      for (unsigned round = 0; round < table[1] % 5; ++round) {
        repeat<34>([&](int step) {
          common = common * 5 + table[common % 7];
          shared[step % 2][it.local_id()] = own[common % 3] * 3 + common;
          it.barrier();
          own[step % 3] += shared[step % 2][it.local_id() ^ 1];
        });
      }
      results[it.global_id()] = own[0] ^ own[1] ^ own[2];
    });
  };
  mix(lm::queue(lm::device::find("host")), wanted);
  mix(lm::default_queue(), got);
  EXPECT_NE(got, table);
  EXPECT_EQ(got, wanted);
}

}  // namespace
