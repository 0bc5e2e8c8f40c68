// The standard library's owners and iterators.
#include "guarded.hpp"

#include <deque>
#include <memory>
#include <memory_resource>
#include <string>
#include <valarray>

namespace {

using StandardTypes = Pointers;

template <class T>
struct Counting : std::allocator<T> {
  explicit Counting(int* count) : count(count) {}
  template <class Other>
  Counting(const Counting<Other>& other) : count(other.count) {}  // NOLINT(google-explicit-constructor)
  T* allocate(std::size_t size) { return ++*count, std::allocator<T>::allocate(size); }

  int* count;
};

TEST_F(StandardTypes, SmartPointers) {
  struct Settings {
    int gain = 3;
    std::vector<int> offsets{1, 2};
    std::shared_ptr<int[]> table = std::make_shared<int[]>(200, 5);
  };
  const auto cells = std::make_unique<int[]>(200);
  const auto settings = std::make_shared<Settings>();
  const std::unique_ptr<Settings> absent;
  std::span all(cells.get(), 200);
  expect_as_loop(
      200,
      [&cells, &absent, settings](int i) {
        cells[i] = settings->gain * i + settings->offsets[i % 2] + settings->table[i] + (absent ? absent->gain : 0);
      },
      all);
}

TEST_F(StandardTypes, Iterators) {
  const std::vector<int> numbers = counting(300);
  std::vector<int> out(300);
  expect_as_loop(300, [from = numbers.crbegin(), to = out.begin()](int i) { *(to + i) = from[i]; }, out);
  expect_as_loop(
      300,
      [first = numbers.begin() + 10, last = numbers.end() - 10, &out](int i) {
        out[i] = int(std::lower_bound(first, last, i) - first);
      },
      out);
  const std::deque<int> queued(numbers.begin(), numbers.end());
  expect_as_loop(300, [&](int i) { out[i] = queued[i] + int(queued.size()); }, out);
}

TEST_F(StandardTypes, Strings) {
  const auto shout = [&](std::string text) {
    expect_as_loop(
        int(text.size()), [&](int i) { text[i] = char(text[i] - 32 * (text.c_str()[text.size()] == 0)); }, text);
  };
  shout("short");
  shout("muchlongerthanfitsintotheobjectitself");
  const std::vector<std::string> words{"", "one", "a word that lies on the heap", "two"};
  const std::string wanted = "two";
  std::vector<int> out(4);
  expect_as_loop(
      4,
      [&words, &out, wanted](int i) {
        out[i] = int(std::ranges::count(words[i], 'o')) + (words[i] == wanted ? 100 : 0) + words[i][words[i].size()];
      },
      out);
}

TEST_F(StandardTypes, VectorsWithAnyAllocator) {
  std::byte room[4000];
  std::pmr::monotonic_buffer_resource resource(room, sizeof room);
  std::pmr::vector<int> pooled(500, 1, &resource);
  int allocations = 0;
  std::vector<int, Counting<int>> counted(500, 2, Counting<int>(&allocations));
  std::valarray<int> values(3, 500);
  expect_as_loop(
      500,
      [&](int i) {
        pooled[i] += counted[i] * int(counted.size());
        counted[i] += values[i];
        values[i] = i;
      },
      pooled, counted, values);
  std::pmr::vector<std::pmr::vector<int>> rows(9, std::pmr::vector<int>(7), &resource);
  lm::parallel_for(queue, 9, [&](int row) { rows[row].back() = row + int(rows[row].size()); });
  EXPECT_EQ(rows[8][6], 15);
}

TEST_F(StandardTypes, ItemsMayWriteNeighbouringBits) {
  const int count = is_simulated ? 333 : 100'003;
  std::vector<bool> bits(count), others(count, true);
  expect_as_loop(count, [&](int i) { bits[i] = i % 3 != 0; }, bits);
  expect_as_loop(
      count,
      [&](int i) {
        if (bits[i] && i % 5 == 0) others[bits.size() - 1 - i] = false;
      },
      others);
  expect_as_loop(count, [&](int i) { bits[i].flip(); }, bits);
  expect_as_loop(count, [&](int i) { others[i] = bits[i]; }, others);
  expect_as_loop(count, [&](int i) { bits[i % 77] = true; }, bits);
  expect_as_loop(count - 9, [first = bits.begin() + 9](int i) { first[i] = !first[i]; }, bits);
  std::vector<int> out(count);
  expect_as_loop(count, [&out, &read = std::as_const(bits)](int i) { out[i] = read[i] ? 1 : 2; }, out);

  std::vector<std::vector<bool>> rows(5, std::vector<bool>(70));
  lm::parallel_for(queue, lm::range{5, 70}, [&](int r, int c) { rows[r][c] = (r + c + rows[r].size()) % 2 == 0; });
  for (int r = 0; r < 5; ++r) EXPECT_EQ(std::ranges::count(rows[r], true), 35);
  EXPECT_TRUE(rows[4][68] && !rows[4][69]);
}

}  // namespace
