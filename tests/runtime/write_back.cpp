// A launch changes the bytes that its items write, and no others. The rest are made read-only or changed meanwhile.
#include "support/helpers.hpp"

#include <sys/mman.h>

#include <atomic>
#include <span>
#include <string_view>
#include <thread>
#include <variant>

namespace {

class WriteBack : public OnDevice {
 protected:
  // One size for each way in which changes are found.
  std::vector<int> sizes() const { return is_brief ? std::vector{300, 9001} : std::vector{300, 9001, 3'000'001}; }

  // Repeats the launch while another thread counts in the given places, as a message that arrives would fill them.
  template <class Number>
  void expect_undisturbed(const std::vector<Number*>& places, auto&& launch) const {
    std::atomic<bool> is_done = false;
    Number count = 0;
    int lost = 0;
    for (Number* place : places) *place = 0;
    {
      const std::jthread other([&] {
        for (; !is_done; ++count, std::this_thread::yield()) {
          for (Number* place : places) lost += std::atomic_ref(*place).exchange(count + 1) != count ? 1 : 0;
        }
      });
      for (int round = 0; round < rounds; ++round) launch();
      is_done = true;
    }
    EXPECT_EQ(lost, 0);
  }

  template <class Element>
  static auto sample(std::vector<Element>& elements, std::size_t first, std::size_t stride, auto member) {
    std::vector<std::remove_reference_t<std::invoke_result_t<decltype(member), Element&>>*> places;
    const std::size_t step = stride * (1 + elements.size() / stride / 50);
    for (std::size_t at = first; at < elements.size(); at += step) places.push_back(&std::invoke(member, elements[at]));
    return places;
  }

  static constexpr int rounds = 4;
};

TEST_F(WriteBack, LeavesTheElementsBetweenStridedAndScatteredStores) {
  for (const int n : sizes()) {
    std::vector<unsigned> cells(2 * n), even(n);
    for (int i = 0; i < n; ++i) even[i] = 2 * (n - 1 - i);
    expect_undisturbed(sample(cells, 1, 2, std::identity()), [&] {
      lm::parallel_for(queue, n, [&](int i) { cells[2 * i] += i; });
      lm::parallel_for(queue, n, [&](int i) { cells[even[i]] = cells[even[i]] * 2 + 1; });
      lm::parallel_for(queue, lm::nd_range{n, 1}, [&](lm::item<1> it) { cells[2 * it.global_id()] ^= 1; });
    });
    int wrong = 0;
    for (int i = 0; i < n; ++i) wrong += cells[2 * i] != 30U * i ? 1 : 0;
    EXPECT_EQ(wrong, 0) << n;
  }
}

TEST_F(WriteBack, LeavesTheEdgesOfAGridAndDoesNotSendWhatItOnlyStoresTo) {
  const int width = 203, height = is_brief ? 30 : 12'000;
  std::vector<unsigned> grid(width * height);
  expect_undisturbed(sample(grid, 0, width, std::identity()), [&] {
    lm::parallel_for(queue, lm::range{height, width}, [&](int y, int x) {
      if (x > 0 && x < width - 1) grid[y * width + x] = y + x;
    });
  });
  EXPECT_EQ(queue.stats().bytes_to_device, 0U);
  int wrong = 0;
  for (int y = 0; y < height; ++y) {
    for (int x = 1; x < width; ++x) wrong += grid[y * width + x] != (x < width - 1 ? unsigned(y + x) : 0) ? 1 : 0;
  }
  EXPECT_EQ(wrong, 0);
}

TEST_F(WriteBack, LeavesTheOtherMembersOfAStructToTheByte) {
  struct Cell {
    unsigned char own, theirs, marked;
  };
  for (const int n : sizes()) {
    std::vector<Cell> cells(n);
    expect_undisturbed(sample(cells, 0, 1, &Cell::theirs), [&] {
      lm::parallel_for(queue, n, [&](int i) {
        if (++cells[i].own == 2 && i % 3 == 0) cells[i].marked = 255;
      });
    });
    int wrong = 0;
    for (int i = 0; i < n; ++i) wrong += cells[i].own != rounds || cells[i].marked != (i % 3 == 0 ? 255 : 0) ? 1 : 0;
    EXPECT_EQ(wrong, 0) << n;
  }
}

TEST_F(WriteBack, LeavesInnerContainersAndTheRestOfAnAlgorithmsOutput) {
  std::vector<std::vector<unsigned>> rows(40, std::vector<unsigned>(30));
  expect_undisturbed(sample(rows, 0, 1, [](std::vector<unsigned>& row) -> unsigned& { return row[0]; }),
                     [&] { lm::parallel_for(queue, lm::range{40, 29}, [&](int y, int x) { rows[y][x + 1] += y; }); });
  EXPECT_EQ(rows[39][29], 39U * rounds);

  if (is_fake) return;  // it has no code for the algorithms
  const std::vector<int> numbers = counting(1000);
  std::vector<int> kept(1000);
  expect_undisturbed(sample(kept, 100, 1, std::identity()),
                     [&] { lm::copy_if(queue, numbers, kept, [](int number) { return number % 10 == 0; }); });
  EXPECT_EQ(kept[99], 990);
}

TEST_F(WriteBack, NeverStoresToReadOnlyMemoryThatNoItemWrites) {
  for (const int n : sizes()) {
    void* pages = mmap(nullptr, n * sizeof(int), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const std::span<int> fixed(static_cast<int*>(pages), n);
    std::vector<int> out(n);
    const bool updates = n < 0;
    lm::parallel_for(queue, n, [&](int i) {
      out[i] = fixed[i] + 1;
      if (updates || fixed[i] == 5) fixed[i] = 3;
    });
    EXPECT_EQ(out, std::vector<int>(n, 1));
    munmap(pages, n * sizeof(int));
  }
}

TEST_F(WriteBack, NeverStoresToALiteralThatTravelsBesideAnOutput) {
  struct Job {
    std::string_view in;
    int* out;
  };
  const std::string_view text = "abcdefgh";
  std::vector<int> out(8);
  lm::parallel_for(queue, 4, [&](int i) {
    const Job both[2] = {{text.substr(i), &out[i]}, {text.substr(i + 4), &out[i + 4]}};
    Job chosen[2];
    const int count = 1 + i % 2;
    std::copy_n(both, count, chosen);
    for (int k = 0; k < count; ++k) *chosen[k].out = static_cast<unsigned char>(chosen[k].in[0]);
  });
  EXPECT_THAT(out, testing::ElementsAre('a', 'b', 'c', 'd', 0, 'f', 0, 'h'));
}

TEST_F(WriteBack, KeepsTheAtomicUpdatesOfAnotherThreadsLaunch) {
  std::vector<int> counts(4);
  const auto count = [&] {
    const lm::queue own(device);
    for (int round = 0; round < 50; ++round)
      lm::parallel_for(own, 100, [&](int i) { ++lm::atomic_ref(counts[i % 4]); });
  };
  {
    const std::jthread other(count);
    count();
  }
  EXPECT_EQ(counts, std::vector<int>(4, 2500));
}

TEST_F(WriteBack, KeepsThoseOfLaunchesOnOtherDevices) {
  if (!has_own_memory) GTEST_SKIP() << "the device copies nothing";
  const lm::device cpu = lm::device::find("cpu");
  std::vector<int> counts(2'000);
  const auto count = [&](const lm::queue& own) {
    for (int round = 0; round < 40; ++round)
      lm::parallel_for(own, counts.size(), [&](int i) { ++lm::atomic_ref(counts[i]); });
  };
  {
    const std::jthread shared(count, lm::queue({device, cpu})), alone(count, lm::queue(device));
    const std::jthread shared_too(count, lm::queue({device, cpu})), in_place(count, lm::queue(cpu));
  }
  EXPECT_EQ(std::ranges::count(counts, 160), 2'000);
}

TEST_F(WriteBack, LeavesThemOnSeveralDevicesToo) {
  if (!has_own_memory) GTEST_SKIP() << "the device copies nothing";
  const lm::queue team({device, lm::device::find("cpu")});
  const int n = sizes().back();
  std::vector<unsigned> cells(2 * n);
  long sum = 0;
  expect_undisturbed(sample(cells, 1, 2, std::identity()), [&] {
    lm::parallel_for(team, n, [&](int i) { cells[2 * i] += 1; });
    lm::parallel_for(team, n, [&](int i) { sum += cells[2 * i]; });
  });
  EXPECT_EQ(sum, long{n} * rounds * (rounds + 1) / 2);
}

}  // namespace
