// Host arrays on a device that is small, or fails, and the choice between a GPU and `cpu`.
#include "support.hpp"

#include <cmath>
#include <thread>

namespace {

using testing::internal::CaptureStderr;
using testing::internal::GetCapturedStderr;

constexpr int length = 1 << 16;
constexpr std::size_t array_bytes = length * sizeof(int);

void add_to(const lm::queue& queue, std::vector<int>& cells, int step) {
  lm::parallel_for(queue, cells.size(), [&](int i) { cells[i] += step; });
}

TEST(ResidentArrays, AreEvictedInTurnWithBuffers) {
  expect_in_child([] {
    fake::settings().memory_bytes = array_bytes * 7 / 2;
    const lm::queue queue(lm::device::best());
    std::vector<std::vector<int>> arrays(4, counting(length));
    const lm::buffer<int> buffer(arrays[0]);
    for (int k = 1; k < 4; ++k) {
      add_to(queue, arrays[0], 1);
      lm::parallel_for(queue, length, [=](int i) { ++buffer[i]; });
      add_to(queue, arrays[k], k);
    }
    const lm::queue_stats stats = queue.stats();
    EXPECT_EQ(stats.bytes_to_device, 5 * array_bytes);
    EXPECT_EQ(stats.bytes_to_host, 2 * array_bytes);
    for (int k = 0; k < 4; ++k) EXPECT_EQ(arrays[k], counting(length, k == 0 ? 3 : k));
    EXPECT_EQ(buffer.to_vector(), counting(length, 3));
  });
}

TEST(ResidentArrays, AreEvictedByAnotherThread) {
  expect_in_child([] {
    fake::settings().memory_bytes = array_bytes * 3 / 2;
    const lm::queue queue(lm::device::best());
    std::vector<int> cells = counting(length);
    std::atomic<int> stage = 0;
    std::thread other([&] {
      while (stage.load(std::memory_order_relaxed) != 1) std::this_thread::yield();
      const lm::buffer<int> buffer(length);
      lm::parallel_for(queue, length, [=](int i) { buffer[i] = i; });
      EXPECT_EQ(buffer.to_vector(), counting(length));
      stage.store(2, std::memory_order_relaxed);
    });
    add_to(queue, cells, 4);
    stage.store(1, std::memory_order_relaxed);
    while (stage.load(std::memory_order_relaxed) != 2) {
    }
    const int seen = cells[9];
    other.join();
    EXPECT_EQ(seen, 13);
    EXPECT_EQ(cells, counting(length, 4));
  });
}

enum Outcome { right, threw, ended, never_failed };

// How often each outcome came, when each driver call failed in turn.
std::array<int, 4> fail_each_call(bool keeps_failing) {
  std::array<int, 4> outcomes{};
  for (long call = 0; outcomes[never_failed] == 0; ++call) {
    const int outcome = run_in_child([&] {
      const lm::queue queue(lm::device::best());
      std::vector<int> cells = counting(length);
      std::vector<std::vector<int>> rows(2, cells);
      CaptureStderr();
      std::set_terminate([] {
        EXPECT_THAT(GetCapturedStderr(),
                    mentions("residency.cpp:", backend_under_test(), "are lost", "LAMBENT_RESIDENT=off"));
        _exit(testing::Test::HasFailure() ? 99 : ended);
      });
      fake::settings().failing_call = fake::state().calls + call;
      fake::settings().keeps_failing = keeps_failing;
      try {
        for (int step = 0; step < 2; ++step) {
          add_to(queue, cells, 1);
          lm::parallel_for(queue, length, [&](int i) {
            if (cells[i] >= 0) cells[i] += ++rows[i % 2][i] - i;
          });
          cells[5] += rows[1][5] - step - 6;
        }
      } catch (const lm::error&) {
        return threw;
      }
      EXPECT_EQ(cells, counting(length, 5));
      EXPECT_EQ(rows[1][7], 9);
      return fake::state().calls > fake::settings().failing_call ? right : never_failed;
    });
    EXPECT_NE(outcome, -1) << "at call " << call;
    ++outcomes[outcome != -1 ? outcome : never_failed];
  }
  return outcomes;
}

TEST(ResidentArrays, SurviveOneFailingCallOrThrow) {
  EXPECT_THAT(fail_each_call(false), testing::ElementsAre(testing::Gt(0), testing::Gt(0), 0, 1));
}

TEST(ResidentArrays, AreNeverUsedStaleOnceTheDeviceHasFailed) {
  EXPECT_THAT(fail_each_call(true), testing::ElementsAre(testing::_, testing::Gt(0), testing::Gt(0), 1));
}

TEST(ResidentArrays, TheLogNamesTheLineThatForcedACopyAndWhatWouldAvoidIt) {
  expect_in_child([] {
    setenv("LAMBENT_LOG", "copies", 1);
    std::vector<int> cells(length);
    CaptureStderr();
    add_to(lm::default_queue(), cells, 1);
    const int line = __LINE__ + 1;
    cells.resize(std::size_t{2} * length);
    add_to(lm::default_queue(), cells, 1);
    getppid();
    int local[length] = {};
    lm::parallel_for(length, [&](int i) { ++local[i]; });
    const auto at = [](int number) { return "residency.cpp:" + std::to_string(number) + ": copy "; };
    EXPECT_THAT(GetCapturedStderr(),
                mentions(at(line) + "262144 bytes of cells from", at(line + 2) + "524288 bytes",
                         "compile that with lambent-c++", "local cannot stay", "keep it in a std::vector"));
  });
}

TEST(ResidentArrays, TravelAtEachLaunchIfTheyAreTurnedOff) {
  const auto add_twice = [] {
    std::vector<int> cells(length);
    for (int step = 0; step < 2; ++step) add_to(lm::default_queue(), cells, 1);
    return lm::default_queue().stats().bytes_to_host;
  };
  expect_in_child([&] { EXPECT_EQ(add_twice(), 0); });
  expect_in_child([&] {
    setenv("LAMBENT_RESIDENT", " Off", 1);
    EXPECT_EQ(add_twice(), 2 * array_bytes);
  });
  expect_in_child([&] {
    setenv("LAMBENT_RESIDENT", "never", 1);
    EXPECT_THAT(thrown<lm::usage_error>(add_twice), mentions("LAMBENT_RESIDENT", "never", "off"));
  });
}

// A letter for each choice that `program` makes beside a large GPU: c for `cpu`, and g for the GPU.
void expect_choices(const char* pattern, auto program, const char* device = "auto") {
  expect_in_child([&] {
    fake::settings().compute_units = 100;
    setenv("LAMBENT_DEVICE", device, 1);
    setenv("LAMBENT_LOG", "launches", 1);
    setenv("LAMBENT_THREADS", "2", 1);
    CaptureStderr();
    program();
    std::istringstream log(GetCapturedStderr());
    std::string choices;
    for (std::string line; std::getline(log, line);) {
      if (line.find(": choose ") == std::string::npos) continue;
      EXPECT_THAT(line, mentions("residency.cpp:", "us on cpu"));
      choices += line.find("choose cpu") != std::string::npos ? 'c' : 'g';
    }
    EXPECT_THAT(choices, testing::MatchesRegex(pattern));
  });
}

void add_often(int count, int launches, auto between) {
  std::vector<int> cells(count);
  for (int launch = 0; launch < launches; ++launch) add_to(lm::default_queue(), cells, 1), between(cells);
  EXPECT_EQ(cells.back(), launches);
}

constexpr auto nothing = [](std::vector<int>&) {};
constexpr int large = 1 << 21;

TEST(TheChoice, KeepsSmallOrSingleCheapLaunchesOnCpu) {
  expect_choices("c{50}", [] { add_often(1000, 50, nothing); });
  expect_choices("c", [] {
    add_often(large, 1, nothing);
    EXPECT_EQ(lm::default_queue().stats().launches, 1);
    EXPECT_EQ(lm::default_queue().stats().bytes_to_device, 0);
  });
}

TEST(TheChoice, MovesALoopOnceItHasPaidAndThenAtOnce) {
  expect_choices("c{1,4}g{16,19}", [] { add_often(large, 20, nothing); });
  expect_choices("c{1,4}g{16,19}", [] { add_often(large, 20, [](std::vector<int>& cells) { cells[0] = cells[99]; }); });
  expect_choices("c{1,4}g{36,39}", [] {
    for (int round = 0; round < 2; ++round) add_often(large, 20, nothing);
  });
}

TEST(TheChoice, MovesAllTheLaunchesOfALoopTogether) {
  expect_choices("c+g+", [] {
    std::vector<int> cells(large), rates(std::size_t{4} * large, 1);
    int sum = 0;
    for (int step = 0; step < 12; ++step) {
      lm::parallel_for(large, [&](int i) { cells[i] += rates[4 * i]; });
      for (int pass = 0; pass < 3; ++pass) lm::parallel_for(large, [&](int i) { sum += cells[i]; });
    }
    EXPECT_EQ(sum, 3 * 78 * large);
  });
}

TEST(TheChoice, ExpectsNoCopiesOfAStepsScratchArrays) {
  expect_choices("[cg]{16}g{24}", [] {
    std::vector<int> cells(large);
    for (int step = 0; step < 20; ++step) {
      int* next = new int[large];
      lm::parallel_for(large, [&](int i) { next[i] = cells[i] + 1; });
      lm::parallel_for(large, [&](int i) { cells[i] = next[i]; });
      delete[] next;
    }
    EXPECT_EQ(cells.back(), 20);
  });
}

TEST(TheChoice, StaysOnCpuIfTheArraysCouldNotStayOnTheGpu) {
  expect_choices("c{20}", [] { add_often(large, 20, [](std::vector<int>&) { getppid(); }); });
  expect_choices("c{20}", [] {
    add_often(large, 20, [](std::vector<int>& cells) {
      for (int& cell : std::span(cells).first(cells.size() - 1)) cell /= 2;
    });
  });
}

TEST(TheChoice, GoesByTheLengthsOfAKernelsLoops) {
  expect_choices("cg", [] {
    for (const int rounds : {0, 300}) {
      std::vector<float> values(4000, 1);
      lm::parallel_for(values.size(), [&](int i) {
        for (int round = 0; round < rounds; ++round) values[i] = std::cos(values[i]);
      });
      EXPECT_NEAR(values[7], rounds == 0 ? 1 : 0.739085, 1e-5);
    }
  });
}

TEST(TheChoice, IsMadeOnceForAWholeAlgorithm) {
  expect_choices("ccc", [] {
    std::vector<int> cells = counting(300);
    lm::sort(cells, std::greater<>());
    lm::inclusive_scan(cells, cells);
    EXPECT_EQ(lm::reduce(cells, 0), 8999900);
  });
}

TEST(TheChoice, IsNotMadeForANamedDeviceAQueueOfOnesOwnOrABuffer) {
  const auto add_on = [](const lm::queue& queue) {
    std::vector<int> cells(10);
    add_to(queue, cells, 1);
    EXPECT_EQ(queue.stats().bytes_to_device, 40);
  };
  expect_choices("", [&] { add_on(lm::default_queue()); }, backend_under_test());
  expect_choices("", [&] { add_on(lm::queue(lm::device::best())); });
  expect_choices("", [] {
    const lm::buffer<int> cells(10);
    lm::parallel_for(10, [=](int i) { cells[i] = i; });
  });
}

}  // namespace
