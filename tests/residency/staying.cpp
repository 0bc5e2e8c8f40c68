// Host arrays stay on a device, and the host's uses move only what they need. Nothing of GoogleTest is called within a
// measured stretch, since it has no checks.
#include "foreign.hpp"
#include "support/helpers.hpp"

#include <sys/time.h>

#include <array>
#include <chrono>
#include <cmath>
#include <complex>
#include <coroutine>
#include <csignal>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>
#include <thread>

namespace {

struct Samples {
  std::unique_ptr<int[]> values;
  std::size_t count;
};

}  // namespace

template <>
struct lm::array_traits<Samples> {
  static auto elements(const Samples& samples) { return std::span(samples.values.get(), samples.count); }
};

namespace {

class Staying : public OnDevice {
 protected:
  const int side = is_simulated ? 192 : 512, count = side * side, steps = is_simulated ? 4 : 20;
  std::vector<int> cells = std::vector<int>(count);

  void add_one(auto& numbers) const {
    lm::parallel_for(queue, numbers.size(), [&](int i) { ++numbers[i]; });
  }

  // The copies that `work` makes, in units of `cells`, not counting those that follow it.
  void expect_copies_below(double most, auto work, std::source_location where = std::source_location::current()) const {
    const lm::queue_stats before = queue.stats();
    work();
    const lm::queue_stats after = queue.stats();
    const testing::ScopedTrace trace(where.file_name(), static_cast<int>(where.line()), "copies");
    const auto bytes = after.bytes_to_device - before.bytes_to_device + after.bytes_to_host - before.bytes_to_host;
    EXPECT_LT(double(bytes) / (count * sizeof(int)), most);
  }

  // Nothing but the first upload, and a few blocks.
  void expect_to_stay_across(auto between, std::source_location where = std::source_location::current()) {
    const auto work = [&] {
      for (int step = 1; step <= steps; ++step) add_one(cells), between(step);
    };
    expect_copies_below(1.1, work, where);
    EXPECT_EQ(cells.back(), steps);
  }
};

TEST_F(Staying, AProbeAndASourceMoveOnlyBlocks) {
  int probed = 0;
  expect_to_stay_across([&](int) {
    probed += cells[count / 2];
    cells[7] = 0;
  });
  EXPECT_EQ(probed, steps * (steps + 1) / 2);
  EXPECT_THAT(std::span(cells).subspan(6, 3), testing::ElementsAre(steps, 0, steps));
}

TEST_F(Staying, ABoundaryRowMovesAlone) {
  expect_copies_below(1.01 + 3.0 * steps / side, [&] {
    for (int step = 1; step <= steps; ++step) {
      add_one(cells);
      for (int x = 0; x < side; ++x) cells[x] = cells[side + x] + x * step;
    }
  });
  EXPECT_EQ(cells[3], 4 * steps);
}

TEST_F(Staying, PrintingAndTimingMoveNothing) {
  std::ofstream log("/dev/null");
  std::ostringstream text;
  std::FILE* file = std::tmpfile();
  const std::string name = testing::PrintToString(std::string(40, 'x'));
  expect_to_stay_across([&](int step) {
    const double now = std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
    std::printf("%.0s", name.c_str());
    std::fprintf(file, "%d %g %s\n", step, std::erf(now), (std::to_string(step) + std::to_string(now)).c_str());
    std::fflush(file);
    std::cout << "" << std::flush;
    log << "step " << step << ' ' << now << name << std::endl;  // NOLINT(performance-avoid-endl)
    text << step % 10;
    log << std::setw(9) << std::setprecision(3) << std::complex(now, 1.0);
  });
  std::fclose(file);
  EXPECT_THAT(text.str(), testing::StartsWith("1234"));
}

TEST_F(Staying, OtherWorkOnTheHostMovesNothing) {
  std::map<int, std::string> names;
  std::vector<double> history;
  expect_to_stay_across([&](int step) {
    names[step * 7 % 11] += "a string that is too long to lie in its object";
    history.push_back(std::sin(step));
    std::ranges::sort(history);
  });
  EXPECT_EQ(history.size(), steps);
}

TEST_F(Staying, AlgorithmsAndVirtualCallsMoveNothing) {
  if (is_fake) GTEST_SKIP() << "it cannot run a GPU's algorithms";
  struct Step {
    virtual ~Step() = default;
    virtual long take(const lm::queue& on, std::vector<int>& numbers) const = 0;
  };
  struct Sum final : Step {
    long take(const lm::queue& on, std::vector<int>& numbers) const override { return lm::reduce(on, numbers, 0L); }
  };
  const Sum sum;
  const Step* volatile step = &sum;
  long total = 0;
  expect_to_stay_across([&](int) { total = step->take(queue, cells); });
  EXPECT_EQ(total, long{steps} * count);
}

TEST_F(Staying, AStencilTracksWhatItWritesAcrossLaunches) {
  std::vector<int> next(count, -1);
  expect_copies_below(2.1, [&] {
    for (int step = 0; step < steps; ++step) {
      lm::parallel_for(queue, lm::range{side - 2, side - 2},
                       [&](int y, int x) { next[(y + 1) * side + x + 1] = cells[(y + 1) * side + x + 1] + 1; });
      cells.swap(next);
    }
  });
  EXPECT_THAT(std::span(cells).subspan(2 * side - 2, 4), testing::ElementsAre(steps, 0, 0, steps));
  EXPECT_EQ(next[side], -1);
}

TEST_F(Staying, AnOutputWithGapsIsNeitherSentNorFetchedUntilItIsUsed) {
  std::vector<int> out(count, -1);
  const auto write_inside = [&](int value) {
    lm::parallel_for(queue, lm::range{side, side - 1}, [&](int y, int x) { out[y * side + x] = value; });
  };
  expect_copies_below(1.1, [&] {
    for (int step = 1; step <= steps; ++step) write_inside(step);
    out[side] += out[side - 1];
    add_one(out);
  });
  EXPECT_THAT(std::span(out).subspan(side - 2, 4), testing::ElementsAre(steps + 1, 0, steps, steps + 1));
  EXPECT_THAT(std::span(out).last(2), testing::ElementsAre(steps + 1, 0));
}

TEST_F(Staying, AnotherThreadKeepsItsWritesBetweenThoseOfManyLaunches) {
  std::atomic<bool> has_started = false, has_written = false;
  std::thread other([&] {
    while (!has_started.load(std::memory_order_relaxed)) std::this_thread::yield();
    for (int i = 1; i < count; i += 2) cells[i] = -i;
    has_written.store(true, std::memory_order_relaxed);
  });
  for (int step = 0; step < steps; ++step) {
    lm::parallel_for(queue, count / 2, [&](int i) { ++cells[2 * i]; });
    has_started.store(true, std::memory_order_relaxed);
    while (!has_written.load(std::memory_order_relaxed)) {
    }
  }
  other.join();
  for (int i = 0; i < count; ++i) ASSERT_EQ(cells[i], i % 2 != 0 ? -i : steps);
}

TEST_F(Staying, ThreadsThatUpdateOneArrayAtomicallyLoseNothing) {
  const auto work = [&] {
    for (int step = 0; step < steps; ++step)
      lm::parallel_for(queue, count, [&](int i) { lm::atomic_ref(cells[i * 7 % count]).fetch_add(1); });
  };
  std::thread other(work);
  work();
  other.join();
  EXPECT_EQ(std::accumulate(cells.begin(), cells.end(), 0L), 2L * steps * count);
}

TEST_F(Staying, FreedOrOverwrittenArraysDoNotComeBack) {
  expect_copies_below(0.1, [&] {
    std::vector<int> temporary(count);
    lm::parallel_for(queue, count, [&](int i) { temporary[i] = i; });
    lm::parallel_for(queue, count, [&](int i) { cells[i] = temporary[i]; });
    std::memset(cells.data(), 0, count * sizeof(int));
  });
  EXPECT_EQ(cells[5], 0);
}

TEST_F(Staying, SpansAndListedArraysStay) {
  Samples samples{std::make_unique<int[]>(count), std::size_t(count)};
  const std::span<int> view(cells);
  expect_copies_below(2.1, [&] {
    for (int step = 0; step < steps; ++step)
      lm::parallel_for(queue, count, [&](int i) { samples.values[i] += ++view[i]; });
  });
  EXPECT_EQ(samples.values[9], steps * (steps + 1) / 2);
}

TEST_F(Staying, NestedContainersStayBesideFlatOnes) {
  std::vector<std::vector<int>> rows(side, std::vector<int>(side));
  std::array<std::vector<int>, 2> few{cells, cells};
  int probed = 0;
  expect_copies_below(4.3, [&] {
    for (int step = 0; step < steps; ++step) {
      lm::parallel_for(queue, lm::range{side, side}, [&](int y, int x) { rows[y][x] += ++cells[y * side + x]; });
      lm::parallel_for(queue, count, [&](int i) { ++few[i % 2][i]; });
      add_one(rows[1]);
      probed = rows[9][9];
      rows[5][5] = 0;
    }
  });
  EXPECT_EQ(probed, steps * (steps + 1) / 2);
  EXPECT_EQ(rows[1][0], probed + steps);
  EXPECT_EQ(rows[5][5], 0);
  EXPECT_EQ(few[1][3], steps);
}

TEST_F(Staying, AnotherTypeInThePlaceOfNestedContainersIsNotTakenForPointers) {
  struct Numbered {
    std::span<int> numbers;
    std::array<long, 2> amounts;
  };
  using Pair = std::array<std::span<int>, 2>;
  std::vector<std::vector<int>> rows(2, cells);
  alignas(16) std::byte place[2 * sizeof(Pair)];
  const std::span<Pair> pairs(new (place) Pair[]{{rows[0], rows[1]}, {rows[0], rows[1]}}, 2);
  lm::parallel_for(queue, count, [&](int i) { rows[0][i] += pairs[i % 2][i / 2 % 2].empty() ? 0 : 1; });
  const std::span<Numbered> others(new (place) Numbered[]{{rows[1], {5, 6}}, {rows[1], {5, 6}}}, 2);
  lm::parallel_for(queue, count,
                   [&](int i) { rows[0][i] += others[i % 2].numbers[i] + others[i % 2].amounts[i / 2 % 2]; });
  EXPECT_THAT(std::span(rows[0]).first(4), testing::ElementsAre(6, 6, 7, 7));
}

TEST_F(Staying, ABufferMovesOnlyTheBlocksThatTheHostUses) {
  const lm::buffer<int> numbers(count);
  int probed = 0;
  expect_copies_below(0.2, [&] {
    for (int step = 0; step < steps; ++step) {
      add_one(numbers);
      probed += numbers.read()[count / 2] + numbers[count - 1];
      numbers[7] = 0;
    }
  });
  EXPECT_EQ(probed, steps * (steps + 1));
  EXPECT_THAT(numbers.subspan(6, 3).to_vector(), testing::ElementsAre(steps, 0, steps));
}

TEST_F(Staying, ARecordedStepAndAnotherDeviceSeeTheNewestElements) {
  const lm::queue cpu(lm::device::find("cpu")), both = device == cpu.device() ? cpu : lm::queue{device, cpu.device()};
  add_one(cells);
  lm::parallel_for(cpu, count, [&](int i) { cells[i] *= 3; });
  add_one(cells);
  lm::parallel_for(both, count, [&](int i) { cells[i] *= 5; });
  add_one(cells);
  const lm::buffer<int> copy(cells);
  lm::record(queue, [&] { lm::parallel_for(queue, count, [=](int i) { ++copy[i]; }); }).run(2).wait();
  EXPECT_EQ(copy[count - 1], 23);
}

volatile std::sig_atomic_t ticks = 0;
std::vector<int>* ticked = nullptr;

TEST_F(Staying, SignalHandlersMayInterruptAnything) {
  std::vector<int> own(1);
  ticked = &own;
  struct sigaction action{}, before{};
  action.sa_flags = SA_RESTART;
  action.sa_handler = [](int) {
    ticks = ++ticked->front();
    getppid();
  };
  sigaction(SIGALRM, &action, &before);
  const itimerval often{{0, 300}, {0, 300}}, never{};
  setitimer(ITIMER_REAL, &often, nullptr);
  int taken = 0;
  for (; taken < steps || ticks < 50; ++taken) {
    add_one(cells);
    const std::vector<int> some(cells.begin(), cells.begin() + 100);
    cells[0] += some[1] - taken;
  }
  setitimer(ITIMER_REAL, &never, nullptr);
  sigaction(SIGALRM, &before, nullptr);
  ticked = nullptr;
  EXPECT_EQ(cells[0], 2 * taken);
  EXPECT_EQ(cells.back(), taken);
}

TEST_F(Staying, AFailedAllocationMayBeCaughtByForeignCode) {
  std::vector<std::uint32_t> numbers(count);
  auto work = [&] {
    add_one(numbers);
    void* volatile huge = ::operator new(std::size_t{1} << 60);
    ::operator delete(huge);
  };
  EXPECT_EQ(
      foreign::sum_after(numbers, [](void* state) { (*static_cast<decltype(work)*>(state))(); }, &work), count + 1);
}

struct Generator {
  struct promise_type {
    Generator get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) { return value = next, std::suspend_always(); }
    void return_void() {}
    void unhandled_exception() {}

    int value = 0;
  };

  std::coroutine_handle<promise_type> handle;
};

[[gnu::noinline]] int sum_of_four(std::array<int, 100> by_value, const int* more) {
  return by_value[more[0] % 8] + more[1000] + more[2000] + more[more[3000] % 16];
}

TEST_F(Staying, CoroutinesAndArgumentsByValueSeeTheNewestElements) {
  const auto generate = [&]() -> Generator {
    for (;;) {
      add_one(cells);
      co_yield cells[count / 2];
    }
  };
  const Generator generator = generate();
  generator.handle.resume();
  generator.handle.resume();
  const int yielded = generator.handle.promise().value;
  const int sum = sum_of_four(*reinterpret_cast<const std::array<int, 100>*>(&cells[20'000]), cells.data());
  generator.handle.destroy();
  EXPECT_EQ(std::pair(yielded, sum), std::pair(2, 8));
}

using Hop = long (*)(long);
Hop volatile next_hop;

long hop(long left) { return left == 0 ? 7 : next_hop(left - 1); }

TEST(HostCode, KeepsItsTailCalls) {
  next_hop = hop;
  EXPECT_EQ(hop(20'000'000), 7);
}

}  // namespace
