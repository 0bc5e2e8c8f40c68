// Every atomic operation, for every type, in global and in local memory: its old and its final value, and contention.
#include <lambent/lambent.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

namespace {

namespace lm = lambent;

template <class T, bool local>
struct Case {
  using Type = T;
  static constexpr bool is_local = local;
};

template <class>
class AtomicOperations : public testing::Test {};
using Cases = testing::Types<Case<int, false>, Case<int, true>, Case<unsigned, false>, Case<unsigned, true>,
                             Case<std::int64_t, false>, Case<std::int64_t, true>, Case<std::uint64_t, false>,
                             Case<std::uint64_t, true>, Case<float, false>, Case<float, true>, Case<double, false>,
                             Case<double, true>>;
TYPED_TEST_SUITE(AtomicOperations, Cases);

// Runs work(cells, i) in one group of `items`, on the cells themselves or on a copy in local memory.
template <bool is_local, class T, std::size_t N>
void run_on(std::array<T, N>& cells, int items, const auto& work) {
  lm::parallel_for(lm::nd_range{items, items}, [&](lm::item<1> it) {
    if constexpr (is_local) {
      auto& copy = it.local<std::array<T, N>>();
      if (it.local_id() == 0) copy = cells;
      it.barrier();
      work(copy, it.local_id());
      it.barrier();
      if (it.local_id() == 0) cells = copy;
    } else {
      work(cells, it.local_id());
    }
  });
}

// Beyond 32 bits where the type is, and with its top bit set where that is no sign.
template <class T>
constexpr T large = std::is_floating_point_v<T> ? T(1024.5) : T(std::numeric_limits<T>::max() - 100);

TYPED_TEST(AtomicOperations, GiveTheOldValueAndLeaveTheNew) {
  using T = typename TypeParam::Type;
  constexpr T start = large<T>, low = std::is_signed_v<T> ? T(-9) : T(9);
  std::array<T, 16> cells, seen{};
  cells.fill(start);
  run_on<TypeParam::is_local>(cells, 1, [&](auto& at, int) {
    auto cell = [&](int k) { return lm::atomic_ref<T>(at[k]); };
    T right = start, wrong = 1;
    seen = {cell(0).fetch_add(5),
            cell(1).fetch_sub(5),
            cell(2).exchange(low),
            cell(3).fetch_min(low),
            cell(4).fetch_max(low),
            cell(5).fetch_max(start + 1),
            T(cell(6).compare_exchange_strong(right, 7)),
            T(cell(7).compare_exchange_strong(wrong, 7))};
    seen[8] = wrong, cell(8).store(cell(0).load());
    if constexpr (std::is_integral_v<T>) {
      seen[9] = cell(9)++, seen[10] = --cell(10);
      seen[11] = cell(11).fetch_and(0xF0), seen[12] = cell(12).fetch_or(0x66), seen[13] = cell(13).fetch_xor(0xFF);
    }
    seen[14] = cell(14) += 2, seen[15] = cell(15) -= 2;
  });
  std::array<T, 16> old{start, start, start, start, start, start, 1, 0, start, 0, 0, 0, 0, 0, start + 2, start - 2};
  std::array<T, 16> final{start + 5, start - 5, low,   low,   start, start + 1, 7,         start,
                          start + 5, start,     start, start, start, start,     start + 2, start - 2};
  if constexpr (std::is_integral_v<T>) {
    std::ranges::copy(std::array<T, 5>{start, start - 1, start, start, start}, &old[9]);
    std::ranges::copy(std::array<T, 5>{start + 1, start - 1, start & 0xF0, start | 0x66, start ^ 0xFF}, &final[9]);
  }
  EXPECT_EQ(seen, old);
  EXPECT_EQ(cells, final);
}

TYPED_TEST(AtomicOperations, LoseNoUpdateUnderContention) {
  using T = typename TypeParam::Type;
  constexpr int items = 200;
  std::array<T, 11> cells{0, 1000, items, 1000, 0, 0, 0, 1000, 0x7FFF, 0, 0};
  std::vector<T> tickets(items), handed_on(items + 1);
  run_on<TypeParam::is_local>(cells, items, [&](auto& at, int i) {
    auto cell = [&](int k) { return lm::atomic_ref<T>(at[k]); };
    tickets[i] = cell(0).fetch_add(1);
    cell(1).fetch_sub(2);
    handed_on[i] = cell(2).exchange(T(i));
    cell(3).fetch_min(T(i) + 7);
    cell(4).fetch_max(T(i) + 7);
    for (T guess = 0; !cell(5).compare_exchange_weak(guess, guess + 3);) {
    }
    if constexpr (std::is_integral_v<T>) {
      ++cell(6), cell(7)--;
      cell(8) &= ~(T(1) << i % 12), cell(9) |= T(1) << i % 12, cell(10) ^= T(i) + 1;
    }
  });
  std::vector<T> all(items + 1);
  std::iota(all.begin(), all.end(), T(0));
  handed_on.back() = cells[2];
  EXPECT_TRUE(std::is_permutation(tickets.begin(), tickets.end(), all.begin()));
  EXPECT_TRUE(std::ranges::is_permutation(handed_on, all));
  EXPECT_EQ((std::array{cells[0], cells[1], cells[3], cells[4], cells[5]}), (std::array<T, 5>{200, 600, 7, 206, 600}));
  if constexpr (std::is_integral_v<T>) {
    EXPECT_EQ((std::array{cells[6], cells[7], cells[8], cells[9], cells[10]}),
              (std::array<T, 5>{200, 800, 0x7000, 0xFFF, 200}));
  }
}

}  // namespace
