// Makes each driver call of a program fail in turn. The program repeats a step that throws, and must still get every
// result, end, and hold no more of the driver's objects than it does without a failure.
#include "support.hpp"

#include <sys/mman.h>

#include <ranges>
#include <thread>

namespace {

auto persist(auto&& step) {
  try {
    return step();
  } catch (const lm::error& error) {
    EXPECT_THAT(error.what(), mentions(backend_under_test()));
    return step();
  }
}

bool counts_from(const std::vector<int>& numbers, int first) {
  return std::ranges::equal(numbers, std::views::iota(first, first + int(numbers.size())));
}

// `cells` counts from `first`. A step that throws has run for all of them, or for none.
void increment(const lm::buffer<int>& cells, int first, auto&& step) {
  try {
    step();
  } catch (const lm::error&) {
    if (counts_from(cells.to_vector(), first)) step();
  }
}

void copy_plus_one(const lm::queue& queue, const std::vector<int>& from, std::vector<int>& to) {
  persist([&] { lm::parallel_for(queue, from.size(), [&](int i) { to[i] = from[i] + 1; }); });
  EXPECT_TRUE(counts_from(to, 1));
}

void add_one(const lm::queue& queue, const lm::buffer<int>& cells) {
  lm::parallel_for(queue, cells.size(), [=](int i) { ++cells[i]; });
}

void use_small_arrays(const lm::device& device) {
  const lm::queue queue = persist([&] { return lm::queue(device); });
  const lm::queue timed = persist([&] { return lm::queue(device, lm::profiling); });
  std::vector<int> out(100);
  copy_plus_one(queue, counting(100), out);

  const lm::buffer<int> cells(counting(100)), sums(100), replaced(counting(100, 7));
  increment(cells, 0, [&] { add_one(queue, cells); });
  increment(cells, 1, [&] { add_one(timed, cells); });
  persist([&] { timed.stats(); });
  increment(replaced, 7, [&] { lm::parallel_for(timed, 100, [=](int i) { replaced[i] = i + 8; }); });
  persist([&] { lm::parallel_for(queue, 100, [=](int i) { !out.empty() ? sums[i] |= cells[i] : throw 0; }); });
  EXPECT_TRUE(counts_from(persist([&] { return sums.to_vector_async(timed).get(); }), 2));
  EXPECT_TRUE(counts_from(persist([&] { return replaced.to_vector(); }), 8));

  const lm::graph step = persist([&] { return lm::record(queue, [&] { add_one(queue, cells); }); });
  increment(cells, 2, [&] { step.run(1); });
  const lm::graph copy = persist(
      [&] { return lm::record(queue, [&] { lm::parallel_for(queue, 100, [=](int i) { sums[i] = cells[i]; }); }); });
  persist([&] { copy.run(3, std::stop_source().get_token()).wait(); });
  EXPECT_TRUE(counts_from(persist([&] { return sums.to_vector(); }), 3));
}

const std::vector<int> many_numbers = counting(1 << 21);

void use_large_arrays(const lm::device& device) {
  const lm::queue queue = persist([&] { return lm::queue(device); });
  std::vector<int> out(many_numbers.size());
  copy_plus_one(queue, many_numbers, out);  // in slices, unless they stay on the device

  const lm::buffer<int> cells(counting(1 << 18));
  try {
    cells.prefetch(queue).wait();
  } catch (const lm::error&) {  // NOLINT(bugprone-empty-catch): the launch must then make the copy itself
  }
  increment(cells, 0, [&] { add_one(queue, cells); });
  EXPECT_TRUE(counts_from(persist([&] { return cells.to_vector(); }), 1));
}

// What the runtime keeps for reuse, once its pool is empty.
struct Leftovers {
  long code, program, context, memory, pinned, stream, event, graph;

  static Leftovers now() {
    return {live("code"),          live("program"), live("context"), live("memory"),
            live("pinned memory"), live("stream"),  live("event"),   live("graph")};
  }

  // Pinned memory that a copy may still be using is kept, with its queue, and the next copy takes more.
  bool exceed(const Leftovers& usual) const {
    if (code > usual.code || program > usual.program || context > usual.context || memory > 0 || graph > 0) return true;
    if (pinned == usual.pinned + 1) return stream > usual.stream + 1;
    return pinned > usual.pinned || stream > usual.stream || event > usual.event;
  }
};

// Gives the threads of runs and prefetches time to let go of their buffers and queues.
Leftovers empty_the_pool(const lm::device& device, const std::optional<Leftovers>& usual) {
  fake::settings().memory_bytes = 0;
  for (int attempt = 0; attempt < (usual ? 200 : 20); ++attempt) {
    thrown<lm::out_of_memory>([&] { lm::buffer<char>(12345).native(lm::queue(device)); });
    if (usual && !Leftovers::now().exceed(*usual)) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return Leftovers::now();
}

enum Outcome { survived, never_failed };

// The first run, in which nothing fails, sets `usual`.
Outcome run_once(void (*program)(const lm::device&), std::optional<Leftovers>& usual) {
  std::optional<lm::device> device;
  try {
    device = lm::device::best();
  } catch (const lm::device_error& absence) {
    EXPECT_THAT(absence.what(), mentions("no device", backend_under_test()));
    return survived;
  }
  const long failing_call = fake::settings().failing_call;
  program(*device);
  const bool has_failed = fake::state().calls > failing_call && failing_call >= 0;
  if (!has_failed && usual) return never_failed;
  const Leftovers left = empty_the_pool(*device, usual);
  if (!usual) usual = left;
  EXPECT_FALSE(left.exceed(*usual)) << testing::PrintToString(fake::state().live_objects);
  return has_failed ? survived : never_failed;
}

void fail_each_call(void (*program)(const lm::device&), bool for_lack_of_memory) {
  using Shared = std::optional<Leftovers>;
  Shared& usual =
      *new (mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) Shared;
  ASSERT_EQ(run_in_child([&] { return run_once(program, usual); }), never_failed);
  long call = 0;
  for (int outcome = survived; outcome == survived; ++call) {
    outcome = run_in_child([&] {
      fake::settings().failing_call = call;
      fake::settings().fails_for_lack_of_memory = for_lack_of_memory;
      const Outcome result = run_once(program, usual);
      EXPECT_FALSE(testing::Test::HasFailure()) << "after " << fake::state().failed_function << " failed";
      return result;
    });
    ASSERT_NE(outcome, -1) << "at call " << call;
  }
  EXPECT_GT(call, 50);
  munmap(&usual, sizeof usual);
}

TEST(EachFailingCall, LosesNothingOfSmallArrays) { fail_each_call(use_small_arrays, false); }
TEST(EachFailingCall, ForLackOfMemoryLosesNothing) { fail_each_call(use_small_arrays, true); }
TEST(EachFailingCall, LosesNothingOfLargeArrays) { fail_each_call(use_large_arrays, false); }

TEST(EachFailingCall, LosesNothingOfTravellingLargeArrays) {
  setenv("LAMBENT_RESIDENT", "off", 1);
  fail_each_call(use_large_arrays, false);
  unsetenv("LAMBENT_RESIDENT");
}

}  // namespace
