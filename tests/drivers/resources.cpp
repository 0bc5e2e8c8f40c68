// Devices that lack something: memory, doubles, a recent driver.
#include "support.hpp"

#include <dlfcn.h>

#include <cmath>
#include <thread>

namespace {

constexpr int count = 16384;  // so that a buffer is 64 KiB

// A queue on a device with room for so many buffers.
lm::queue queue_with_room_for(int buffers) {
  fake::settings().memory_bytes = buffers * count * sizeof(int);
  return lm::queue(lm::device::best());
}

void add(const lm::queue& queue, const lm::buffer<int>& cells, int step) {
  lm::parallel_for(queue, cells.size(), [=](int i) { cells[i] += step; });
}

std::vector<lm::buffer<int>> make_buffers(int number) {
  std::vector<lm::buffer<int>> buffers(number);
  for (lm::buffer<int>& buffer : buffers) buffer = lm::buffer<int>(counting(count));
  return buffers;
}

TEST(AFullDevice, EvictsTheBuffersThatWereUsedLongestAgoAndLosesNothing) {
  expect_in_child([] {
    const lm::queue queue = queue_with_room_for(3);
    const auto buffers = make_buffers(6);
    for (int k = 1; k < 6; ++k) {
      add(queue, buffers[0], 1);
      add(queue, buffers[k], k);
    }
    EXPECT_EQ(queue.stats().bytes_to_device, 6 * count * sizeof(int));
    EXPECT_EQ(queue.stats().bytes_to_host, 3 * count * sizeof(int));
    for (int k = 0; k < 6; ++k) add(queue, buffers[k], 10);
    for (int k = 0; k < 6; ++k) EXPECT_EQ(buffers[k].to_vector(), counting(count, k == 0 ? 15 : k + 10));
  });
}

TEST(AFullDevice, EvictsBuffersWhenTheDriverHasNoRoomToLaunch) {
  expect_in_child([] {
    const lm::queue queue = queue_with_room_for(3);
    const auto buffers = make_buffers(3);
    for (const lm::buffer<int>& each : buffers) add(queue, each, 1);
    const lm::graph step = lm::record(queue, [&] { add(queue, buffers[0], 1); });
    fake::settings().bytes_for_a_launch = 1;
    add(queue, buffers[0], 1);
    for (const lm::buffer<int>& each : buffers) each.prefetch(queue).wait();
    step.run(2).wait();
    EXPECT_EQ(buffers[0].to_vector(), counting(count, 4));
    EXPECT_EQ(buffers[2].to_vector(), counting(count, 1));
    fake::settings().bytes_for_a_launch = fake::settings().memory_bytes;
    EXPECT_THAT(thrown<lm::out_of_memory>([&] { add(queue, buffers[0], 1); }), mentions("launch a kernel"));
  });
}

TEST(AStrictDriver, IsGivenALongRangeInPartsOrItsLimitIsNamed) {
  if (backend_under_test() != std::string("opencl")) GTEST_SKIP() << "these are OpenCL's limits";
  const auto find_last = [] {
    const lm::buffer<std::int64_t> last(1);
    constexpr std::int64_t items = (std::int64_t{1} << 32) + 5;
    lm::parallel_for(items, [=](std::int64_t i) {
      if (i == items - 1) last[0] = i;
    });
    return last[0];
  };
  expect_in_child([&] { EXPECT_EQ(find_last(), (std::int64_t{1} << 32) + 4); });
  expect_in_child([] {
    std::array<std::vector<int>, 70> arrays;
    arrays.fill({0});
    const auto set_all = [&] {
      lm::parallel_for(1, [&](int i) { std::apply([&](auto&... each) { ((each[i] = 1), ...); }, arrays); });
    };
    EXPECT_THAT(thrown<lm::unsupported_error>(set_all), mentions("70 arrays", "allows 1024"));
  });
}

TEST(AFullDevice, KeepsWhatIsInUseRecordedOrNativeAndGivesTheSizes) {
  expect_in_child([] {
    const lm::queue queue = queue_with_room_for(3);
    const auto buffers = make_buffers(4);
    const void* address = buffers[0].native(queue);
    std::optional<lm::graph> step = lm::record(queue, [&] { add(queue, buffers[1], 1); });
    step->run(2).wait();
    const auto add_pair = [&, sums = buffers[2], terms = buffers[3]] {
      lm::parallel_for(queue, count, [=](int i) { sums[i] += terms[i] - i + 1; });
    };
    EXPECT_THAT(thrown<lm::out_of_memory>(add_pair), mentions("needs 65536 bytes", "its 196608", "196608 hold"));
    step->run(1).wait();
    step.reset();
    add_pair();
    EXPECT_EQ(buffers[0].native(queue), address);
    EXPECT_EQ(buffers[1].to_vector(), counting(count, 3));
    EXPECT_EQ(buffers[2].to_vector(), counting(count, 1));
  });
}

TEST(AFullDevice, IsSharedByThreads) {
  expect_in_child([] {
    const lm::queue queue = queue_with_room_for(8);
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        const auto buffers = make_buffers(5);
        for (int launch = 0; launch < 100; ++launch) add(queue, buffers[launch % 5], 1);
        for (const lm::buffer<int>& buffer : buffers) EXPECT_EQ(buffer.to_vector(), counting(count, 20));
      });
    }
  });
}

TEST(ADeviceWithoutDoubles, RunsFloatsAndRefusesTheRest) {
  if (backend_under_test() != std::string("opencl")) GTEST_SKIP() << "every CUDA device has them";
  expect_in_child([] {
    fake::settings().has_double = false;
    std::vector<float> numbers{4, 9};
    lm::parallel_for(2, [&](int i) {
      numbers[i] = std::sqrt(numbers[i]) + std::fmod(std::pow(numbers[i], 2.0F), 1.0F) + float(std::lround(0.25F * i));
      if (numbers[i] < 0) std::printf("%f\n", numbers[i]);
    });
    EXPECT_EQ(numbers, (std::vector<float>{2, 3}));
    EXPECT_THAT(thrown<lm::unsupported_error>([&] { lm::parallel_for(2, [&](int i) { numbers[i] *= 0.1; }); }),
                mentions("double", "0.5f"));
  });
}

TEST(ADeviceWithFewAtomics, RefusesTheOthers) {
  if (backend_under_test() != std::string("opencl")) GTEST_SKIP() << "every CUDA device has them all";
  expect_in_child([] {
    std::int64_t largest = 0, before[2] = {};
    const auto raise = [&](std::int64_t i) { before[i] = lm::atomic_ref(largest).fetch_max(i); };
    EXPECT_THAT(thrown<lm::unsupported_error>([&] { lm::parallel_for(2, raise); }), mentions("64-bit atomic", "max"));
  });
}

TEST(ABuildThatFailsWithoutAReason, IsTriedAFewTimes) {
  if (backend_under_test() != std::string("opencl")) GTEST_SKIP() << "only an OpenCL driver is known to do that";
  expect_in_child([] {
    std::vector<int> cells(2);
    const auto fill = [&](int i) { cells[i] = i + 5; };
    fake::settings().builds_to_fail = 1000;
    EXPECT_THAT(thrown<lm::build_error>([&] { lm::parallel_for(2, fill); }), mentions("CL_BUILD_PROGRAM_FAILURE"));
    fake::settings().builds_to_fail = 2;
    lm::parallel_for(2, fill);
    EXPECT_EQ(cells, (std::vector{5, 6}));
  });
}

TEST(ADriverTooOldForThePtx, IsToBeUpdated) {
  if (backend_under_test() != std::string("cuda")) GTEST_SKIP() << "only CUDA takes PTX";
  expect_in_child([] {
    fake::settings().is_too_old = true;
    const auto buffers = make_buffers(1);
    EXPECT_THAT(thrown<lm::build_error>([&] { add(lm::default_queue(), buffers[0], 1); }),
                mentions("update", "NVIDIA driver"));
    EXPECT_EQ(buffers[0].to_vector(), counting(count));
  });
}

TEST(AnUnloadedLibrary, TakesItsCodeOffTheDevice) {
  expect_in_child([] {
    for (int round = 0; round < 3; ++round) {
      void* library = dlopen(KERNEL_LIBRARY, RTLD_NOW);
      const lm::buffer<int> cells(counting(10));
      reinterpret_cast<void (*)(const lm::buffer<int>&)>(dlsym(library, "add_in_library"))(cells);
      EXPECT_EQ(live("code"), 1);
      dlclose(library);
      EXPECT_EQ(live("code"), 0);
      EXPECT_EQ(cells.to_vector(), counting(10, 1));
    }
  });
}

}  // namespace
