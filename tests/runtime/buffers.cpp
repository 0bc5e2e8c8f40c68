// Buffers: how they are made and shared, and when their elements move.
#include "support/helpers.hpp"

#include <cstdint>
#include <span>
#include <utility>

namespace {

class Buffers : public OnDevice {
 protected:
  void add(const lm::buffer<int>& numbers, int amount) const {
    lm::parallel_for(queue, numbers.size(), [=](int i) { numbers[i] += amount; });
  }
  void copy(const lm::buffer<int>& from, const lm::buffer<int>& to) const {
    lm::parallel_for(queue, from.size(), [&](int i) { to[i] = from[i]; });
  }
};

TEST_F(Buffers, StayOnTheDeviceBetweenLaunches) {
  const lm::buffer<int> numbers(counting(100));
  for (int step = 0; step < 10; ++step) add(numbers, 1);
  expect_copied(400, 0);
  EXPECT_EQ(numbers.to_vector(), counting(100, 10));
  EXPECT_EQ(numbers.read()[0], 10);
  add(numbers, 1);
  expect_copied(400, 400);
}

TEST_F(Buffers, AreZeroedOnTheDeviceEvenInReusedMemory) {
  for (int round = 0; round < 3; ++round) {
    const lm::buffer<int> numbers(101);
    add(numbers, 5);
    EXPECT_EQ(numbers.to_vector(), std::vector<int>(101, 5));
  }
  expect_copied(0, 3 * 404);
}

TEST_F(Buffers, ElementAccessOnTheHostCountsAsAWrite) {
  const lm::buffer<int> numbers(100);
  add(numbers, 1);
  numbers[5] = 50;
  numbers[6] = 60;
  add(numbers, 1);
  EXPECT_EQ(numbers[4] + numbers[5] + numbers[6], 2 + 51 + 61);
  expect_copied(400, 800);
}

TEST_F(Buffers, AWhollyOverwrittenBufferIsNotUploaded) {
  const lm::buffer<int> from(counting(100)), to(counting(100, 1000));
  copy(from, to);
  expect_copied(400, 0);
  EXPECT_EQ(to.to_vector(), counting(100));
  EXPECT_EQ(from.to_vector(), counting(100));
  expect_copied(400, 400);
}

TEST_F(Buffers, APartlyOverwrittenBufferKeepsTheRest) {
  const lm::buffer<int> from(counting(2)), longer(counting(4, 10)), outer(counting(4, 20));
  copy(from, longer);
  copy(from, outer.subspan(1, 2));
  EXPECT_EQ(longer.to_vector(), (std::vector{0, 1, 12, 13}));
  EXPECT_EQ(outer.to_vector(), (std::vector{20, 0, 1, 23}));
}

TEST_F(Buffers, OverwritingItselfKeepsTheContents) {
  const lm::buffer<int> numbers(counting(100));
  copy(numbers, numbers);
  EXPECT_EQ(numbers.to_vector(), counting(100));
  copy(numbers.subspan(50), numbers.subspan(0, 50));
  EXPECT_EQ(numbers.read()[0] + numbers.read()[50], 100);
}

TEST_F(Buffers, OverlappingSubspansAliasInAKernel) {
  const lm::buffer<int> whole(std::vector<int>(20, 1));
  const lm::buffer<int> part = whole.subspan(3, 10);
  lm::parallel_for(queue, 10, [=](int i) {
    part[i] += 1;
    whole[3 + i] *= 10;
    part[i] += 1;
  });
  EXPECT_EQ(part.to_vector(), std::vector<int>(10, 21));
  EXPECT_EQ(whole[2] + whole[13], 2);
}

TEST_F(Buffers, HandlesShareElementsAndKeepThemAlive) {
  lm::buffer<int> tail;
  {
    lm::buffer<int> original(counting(10));
    const lm::buffer<int> moved = std::move(original);
    tail = moved.subspan(4).subspan(2, 3);
    add(moved, 100);
  }
  EXPECT_EQ(std::vector(tail.begin(), tail.end()), counting(3, 106));
}

TEST_F(Buffers, MayBeDroppedWhileInUse) {
  const lm::buffer<int> total(64);
  for (int round = 1; round <= 20; ++round) {
    const lm::buffer<int> term(std::vector<int>(64, round));
    lm::parallel_for(lm::queue(device), 64, [=](int i) { total[i] += term[i]; });
  }
  EXPECT_EQ(total.to_vector(), std::vector<int>(64, 210));
}

TEST_F(Buffers, HaveUpToThreeDimensionsInRowMajorOrder) {
  const lm::buffer image(counting(6), 2, 3);
  const lm::buffer<std::pair<int, int>, 3> volume(4, 2, 3, lm::uninitialized);
  lm::parallel_for(queue, lm::range{volume.extent(0), volume.extent(1), volume.extent(2)},
                   [=](int z, int y, int x) { volume(z, y, x) = {z, image(y, x)}; });
  EXPECT_EQ(volume.size(), 24U);
  EXPECT_EQ(volume[22], std::pair(3, 4));
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(volume.data()) % 64, 0U);
}

TEST_F(Buffers, MayBeEmpty) {
  const lm::buffer<int> none, no_elements(0), out(3);
  lm::parallel_for(queue, 3, [=](int i) {
    for (const int x : none) out[i] += x;
    out[i] += 1 + static_cast<int>(no_elements.size());
  });
  EXPECT_EQ(out.to_vector(), std::vector<int>(3, 1));
  EXPECT_TRUE(none.to_vector().empty() && none.write().empty() && out.subspan(3).empty());
  EXPECT_EQ(none.native(queue), nullptr);
  none.prefetch(queue).wait();
}

TEST_F(Buffers, PrefetchMovesTheElementsOnce) {
  const lm::buffer<int> numbers(counting(100));
  numbers.prefetch(queue).wait();
  expect_copied(400, 0);
  numbers.prefetch(queue);
  add(numbers, 1);
  expect_copied(400, 0);
  EXPECT_EQ(numbers.to_vector(), counting(100, 1));
}

TEST_F(Buffers, TheNativeAddressIsStableAndCountsAsAWrite) {
  const lm::buffer<int> numbers(counting(100));
  void* address = numbers.native(queue);
  EXPECT_NE(address, nullptr);
  EXPECT_EQ(numbers.to_vector(), counting(100));
  expect_copied(400, 400);
  EXPECT_EQ(address == numbers.data(), !has_own_memory);
  EXPECT_EQ(numbers.native(queue), address);
  if (device.backend() == lm::backend::opencl) {
    EXPECT_THAT(thrown<lm::unsupported_error>([&] { numbers.subspan(1).native(queue); }), mentions("whole buffer"));
  } else {
    EXPECT_EQ(numbers.subspan(1).native(queue), static_cast<int*>(address) + 1);
  }
}

TEST_F(Buffers, BadSizesAreRefused) {
  using Grid = lm::buffer<int, 2>;
  EXPECT_THAT(thrown<lm::usage_error>([] { return lm::buffer<int>(-1); }), mentions("buffers.cpp", "negative"));
  EXPECT_THAT(thrown<lm::usage_error>([] { return Grid(counting(5), 2, 3); }), mentions("2 x 3", "5 elements"));
  EXPECT_THAT(thrown<lm::usage_error>([] { lm::buffer<int>(4).subspan(2, SIZE_MAX); }), mentions("4 elements"));
  EXPECT_THAT(thrown<lm::usage_error>([] { lm::buffer<int>(4).subspan(5); }), mentions("past the end"));
  EXPECT_THAT(thrown<lm::out_of_memory>([] { return lm::buffer<int>(1LL << 62); }), mentions("address space"));
  EXPECT_THAT(thrown<lm::out_of_memory>([] { return lm::buffer<int>(1LL << 58); }), mentions("host"));
}

TEST_F(Buffers, OneTooLargeForTheDeviceLosesNothing) {
  if (!has_own_memory) GTEST_SKIP() << "the device uses the host's memory";
  const lm::buffer<int> huge(device.info().max_allocation_bytes / sizeof(int) + 1), kept(counting(8));
  EXPECT_THAT(thrown<lm::out_of_memory>([&] { lm::parallel_for(queue, 8, [=](int i) { kept[i] = huge[i]; }); }),
              mentions("huge", device.id(), std::to_string(huge.size() * sizeof(int))));
  add(kept, 1);
  EXPECT_EQ(kept.to_vector(), counting(8, 1));
}

}  // namespace
