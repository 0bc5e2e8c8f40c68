// Footprints, and the large launches that they let run in slices while the arrays pass through the staging buffers.
#include "addresses/footprint.hpp"
#include "support/helpers.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <span>
#include <stdexcept>
#include <thread>

namespace {

namespace detail = lambent::detail;

// Before the runtime reads it. Without it, only a GPU has its copies staged.
const int staging_is_on = setenv("LAMBENT_COPY_THREADS", "4", 0);

using Elements = std::pair<long, long>;  // from the first up to the second

class Footprints : public testing::Test {
 protected:
  static constexpr long size = 10'000;
  int cells[size] = {};
  const std::span<int, size> all{cells};

  // What the compiler says that items 100 to 199 may touch of `all`, which each body captures, by value like the rest.
  // The body, run on the host, must stay within that.
  template <class Index = int, class Body>
  Elements reach(const Body& body) {
    const detail::kernel_descriptor& descriptor = *detail::descriptor_of<const Body, Index>();
    std::vector<std::uint64_t> values;
    for (const detail::value_path& path : descriptor.values) {
      std::memcpy(&values.emplace_back(), reinterpret_cast<const char*>(&body) + path.offset, path.size);
    }
    const auto first = reinterpret_cast<std::uintptr_t>(cells);
    const detail::HostRange part =
        touched_part(descriptor.arrays[0], first, {first, first + sizeof cells}, values, {{100, 0, 0}, {200, 1, 1}});
    const Elements said{(part.begin - first) / sizeof(int), (part.end - first) / sizeof(int)};
    std::ranges::fill(all, 0);
    for (int index = 100; index < 200; ++index) body(static_cast<Index>(index));
    EXPECT_EQ(std::count(cells, cells + said.first, 0) + std::count(cells + said.second, cells + size, 0),
              size - (said.second - said.first));
    return said;
  }
};

TEST_F(Footprints, FollowTheArithmeticOfAnIndex) {
  int width = 7, back = -3, last = 150;
  EXPECT_EQ(reach([all = all](int i) { ++all[i - 1], ++all[i + 2]; }), Elements(99, 202));
  EXPECT_EQ(reach([=, all = all](int i) { ++all[1000 + back * i]; }), Elements(403, 701));
  EXPECT_EQ(reach([=, all = all](int i) { ++all[std::min(i + 1, last)]; }), Elements(101, 151));
  EXPECT_EQ(reach([=, all = all](int i) { ++all[i / back + 100]; }), Elements(34, 68));
  EXPECT_EQ(reach([=, all = all](int i) { ++all[(i - 150) % width + 20]; }), Elements(14, 27));
  EXPECT_EQ(reach([=, all = all](int i) {
              for (int k = 0; k < width; ++k) all[i * width + k] += k;
            }),
            Elements(700, 1400));
}

TEST_F(Footprints, AllowForWrappingAndForWhatIsUnknown) {
  unsigned odd = 2654435761;
  EXPECT_EQ(reach([all = all](int i) { ++all[static_cast<std::uint8_t>(i + 100)]; }), Elements(0, 256));
  EXPECT_EQ(reach([all = all](int i) { ++all[static_cast<std::uint8_t>(i + 156)]; }), Elements(0, 100));
  EXPECT_EQ(reach<unsigned>([=, all = all](unsigned i) { ++all[i * odd >> 20]; }), Elements(0, 4096));
  EXPECT_EQ(reach([all = all](int i) { all[all[i] + 5000] = 1; }), Elements(0, size));
  EXPECT_EQ(reach([all = all](int i) {
              while (all[i] != 0) i += 300;
              all[i] = 1;
            }),
            Elements(0, size));
}

// Enough for several slices, and no multiple of anything.
int large_size() { return std::max(6 << 20, lm::device::best().info().compute_units << 16) + 12'345; }

class Slices : public OnDevice {
 protected:
  const int size = large_size();

  void SetUp() override {
    ASSERT_EQ(staging_is_on, 0);
    if (!has_own_memory || is_simulated) GTEST_SKIP() << "the device copies nothing, or is too slow for large arrays";
  }

  static int mistakes(std::span<const int> results, auto&& expected) {
    int count = 0;
    for (int i = 0; i < std::ssize(results); ++i) count += results[i] != expected(i) ? 1 : 0;
    return count;
  }
};

TEST_F(Slices, CountAsOneLaunchAndMoveEachByteOnce) {
  const lm::queue timed(device, lm::profiling);
  const std::vector<int> in = counting(size + 3);
  std::vector<int> memory(size + 2, -1);
  const std::span<int> out = std::span(memory).subspan(1, size);
  const lm::event done = lm::parallel_for(timed, size, [&](int i) { out[i] = in[i + 3] - i / 2; });
  EXPECT_EQ(mistakes(out, [](int i) { return i + 3 - i / 2; }), 0);
  EXPECT_EQ(memory.front() + memory.back(), -2);
  const lm::queue_stats stats = timed.stats();
  EXPECT_EQ(stats.launches, 1U);
  EXPECT_EQ(stats.bytes_to_device, size * sizeof(int));
  EXPECT_EQ(stats.bytes_to_host, out.size_bytes());
  EXPECT_NEAR(done.elapsed().count(), stats.kernel_time.count(), 1e-9);
}

[[noreturn]] void update_forwards_and_backwards() {
  setenv("LAMBENT_RESIDENT", "off", 1);
  const int size = large_size();
  std::vector<int> values(size);
  lm::parallel_for(size, [&](int i) { ++values[i]; });
  lm::parallel_for(size, [&](int i) { values[values.size() - 1 - i] += 1; });
  std::exit(std::ranges::count(values, 2) == size ? 0 : 1);
}

TEST_F(Slices, AreCutOnlyWhereThatHelps) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  setenv("LAMBENT_LOG", "launches", 1);  // for the fresh copy of this program
  EXPECT_EXIT(update_forwards_and_backwards(), testing::ExitedWithCode(0),
              "in parts[^\n]*\n[^\n]*items on [a-z]+:[0-9]+(, in tiles)?\n$");
  unsetenv("LAMBENT_LOG");
}

TEST_F(Slices, RowsSeeTheirNeighboursAndUntouchedElementsSurvive) {
  const int width = 1031, rows = size / width;
  const std::vector<int> in = counting(size);
  std::vector<int> out = counting(size + (3 << 20), 7);
  lm::parallel_for(queue, lm::range{rows, width}, [&](int y, int x) {
    if (y > 0 && y + 1 < rows) out[y * width + x] += in[(y + 1) * width + x] - in[(y - 1) * width + x];
  });
  EXPECT_EQ(mistakes(out, [&](int i) { return i + 7 + (i >= width && i < (rows - 1) * width ? 2 * width : 0); }), 0);
}

TEST_F(Slices, MixWithTablesCountersBuffersAndOverlappingSpans) {
  std::vector<int> memory = counting(2 * size);
  const std::span<int> all = memory, shifted = all.subspan(1);
  const std::vector<int> table = counting(1024);
  const lm::buffer<int> visits(size);
  std::atomic<int> marked = 0;
  lm::parallel_for(queue, size, [&](int i) {
    shifted[2 * i] -= all[2 * i] - table[all[2 * i] & 1023];
    ++visits[i];
    if (i % 1000 == 0) ++marked;
  });
  EXPECT_EQ(mistakes(memory, [](int i) { return i % 2 == 0 ? i : 1 + ((i - 1) & 1023); }), 0);
  EXPECT_EQ(mistakes(visits.read(), [](int) { return 1; }), 0);
  EXPECT_EQ(marked, (size + 999) / 1000);
}

TEST_F(Slices, AFaultNamesItsItemAndThreadsShareTheStagingBuffers) {
  const auto work = [&](int bad) {
    std::vector<int> values = counting(size);
    lm::parallel_for(queue, size, [&](int i) {
      if (values[i] == bad) throw std::runtime_error("bad");
      values[i] += bad;
    });
    EXPECT_EQ(mistakes(values, [&](int i) { return i + bad; }), 0);
  };
  EXPECT_THAT(thrown<lm::kernel_error>([&] { work(size - 5); }), mentions("item " + std::to_string(size - 5)));
  std::vector<std::jthread> threads(6);
  for (int amount = 0; std::jthread & thread : threads) thread = std::jthread(work, --amount);
}

}  // namespace
