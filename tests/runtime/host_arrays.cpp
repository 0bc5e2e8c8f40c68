// How host memory travels: only what must, and only back to where the kernel writes.
#include "support/helpers.hpp"

#include <sys/mman.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <span>

namespace {

using HostArrays = OnDevice;

TEST_F(HostArrays, InputsGoOneWayAndUpdatedArraysBoth) {
  const std::vector<int> in = counting(100);
  std::vector<int> sums(50, 1000);
  lm::parallel_for(queue, 50, [&](int i) { sums[i] += in[i]; });
  EXPECT_EQ(sums, counting(50, 1000));
  expect_copied(400, 200);
}

TEST_F(HostArrays, AnOverwrittenPrefixIsNotUploadedAndTheRestIsLeftAlone) {
  std::vector<int> out(100, -1);
  lm::parallel_for(queue, 60, [&](int i) { out[i] = i; });
  std::vector<int> expected = counting(60);
  expected.resize(100, -1);
  EXPECT_EQ(out, expected);
  expect_copied(0, 240);
}

TEST_F(HostArrays, OverwritingMoreThanTheArrayHoldsIsRefused) {
  std::vector<int> out(10);
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::parallel_for(queue, 11, [&](int i) { out[i] = i; }); }),
              mentions("past the end of out"));
}

TEST_F(HostArrays, EachItemMayAddToItsOwnInnerVector) {
  std::vector<std::vector<int>> sums(5, {1});
  lm::parallel_for(queue, 5, [&](int i) { sums[i][0] += i; });
  EXPECT_EQ(sums[4][0], 5);
}

TEST_F(HostArrays, UnwrittenElementsKeepTheirValues) {
  std::vector<int> out(6, 7);
  lm::parallel_for(queue, 3, [&](int i) { out[2 * i] = i; });
  EXPECT_EQ(out, (std::vector{0, 7, 1, 7, 2, 7}));
}

TEST_F(HostArrays, EmptyAndMeasuredArraysDoNotMove) {
  const std::vector<int> none, measured(1000);
  std::vector<int> out(4, 1);
  lm::parallel_for(queue, 4, [&](int i) {
    for (const int extra : none) out[i] += extra;
    out[i] += static_cast<int>(measured.size());
  });
  EXPECT_EQ(out, std::vector<int>(4, 1001));
  expect_copied(16, 16);
}

TEST_F(HostArrays, OverlappingSpansOverlapOnTheDeviceAndTravelOnce) {
  std::vector<int> whole(300, 1), seen(100, 0);
  const std::span<int> upper = std::span(whole).subspan(100, 100);
  const std::span<const int> all = whole;
  lm::parallel_for(queue, 100, [&](int i) {
    upper[i] = i;
    seen[i] += all[100 + i];
  });
  EXPECT_EQ(seen, counting(100));
  EXPECT_EQ(whole[99] + whole[200], 2);
  EXPECT_EQ(whole[199], 99);
  expect_copied(400 + 400, 400 + 400);
}

TEST_F(HostArrays, OneBodyServesDisjointAndAliasedArrays) {
  std::vector<int> memory(200, 1);
  std::span<int> first = std::span(memory).first(100), second = std::span(memory).last(100);
  const auto body = [&](int i) {
    first[i] += 1;
    second[i] *= 10;
    first[i] += 1;
  };
  lm::parallel_for(queue, 100, body);
  EXPECT_EQ(memory[99], 3);
  EXPECT_EQ(memory[100], 10);
  second = first;
  lm::parallel_for(queue, 100, body);
  EXPECT_EQ(memory[0], 41);
  EXPECT_EQ(memory[199], 10);
}

TEST_F(HostArrays, ReadOnlyMemoryBesideWrittenMemoryIsNeverWritten) {
  constexpr std::size_t page = 4096, per_page = page / sizeof(int);
  void* pages = mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(pages, MAP_FAILED);
  const std::span<int> writable(static_cast<int*>(pages), per_page);
  const std::span<const int> both(writable.data(), 2 * per_page);
  std::iota(writable.data() + per_page, writable.data() + 2 * per_page, 0);
  ASSERT_EQ(mprotect(writable.data() + per_page, page, PROT_READ), 0);

  lm::parallel_for(queue, per_page, [=](int i) { writable[i] = both[per_page + i]; });
  EXPECT_EQ(std::vector(writable.begin(), writable.end()), counting(per_page));
  munmap(pages, 2 * page);
}

TEST_F(HostArrays, AlignmentSurvivesTheJourney) {
  alignas(64) std::array<char, 128> bytes{};
  std::vector<int> remainders(1);
  for (const int offset : {0, 1, 17, 63}) {
    const std::span<char> part = std::span(bytes).subspan(offset, 3);
    lm::parallel_for(queue, 1, [&](int i) {
      part[i] += 1;
      remainders[i] = static_cast<int>(reinterpret_cast<std::uintptr_t>(part.data()) % 64);
    });
    EXPECT_EQ(remainders[0], offset);
    EXPECT_EQ(bytes[offset], 1);
  }
}

TEST_F(HostArrays, AtomicBytesLeaveTheirNeighboursAlone) {
  alignas(4) std::array<std::uint8_t, 4> bytes{9, 0, 9, 9};
  const std::span<std::uint8_t> one = std::span(bytes).subspan(1, 1);
  lm::parallel_for(queue, 200, [=](int) { std::atomic_ref(one[0]).fetch_add(1); });
  EXPECT_EQ(bytes, (std::array<std::uint8_t, 4>{9, 200, 9, 9}));
}

TEST_F(HostArrays, OnlyTheWrittenMembersOfAnObjectComeBack) {
  struct Tally {
    std::array<int, 64> weights;
    std::atomic<int> total;
  } tally{{}, 5};
  tally.weights.fill(2);
  lm::parallel_for(queue, 64, [&](int i) { tally.total += tally.weights[i]; });
  EXPECT_EQ(tally.total, 133);
  EXPECT_EQ(queue.stats().bytes_to_host, has_own_memory ? sizeof(int) : 0);
}

TEST_F(HostArrays, AValueInsideAWrittenArrayIsRefused) {
  std::vector<int> samples(10, 2);
  const int& pivot = samples[3];
  EXPECT_THAT(thrown<lm::usage_error>([&] { lm::parallel_for(queue, 10, [&](int i) { samples[i] *= pivot; }); }),
              mentions("pivot", "samples", device.id()));
  EXPECT_EQ(samples, std::vector<int>(10, 2));
}

TEST_F(HostArrays, AValueInsideAnArrayThatIsOnlyReadIsFine) {
  const std::vector<int> samples = counting(10);
  const int& pivot = samples[3];
  std::vector<int> out(10);
  lm::parallel_for(queue, 10, [&](int i) { out[i] = samples[i] + pivot; });
  EXPECT_EQ(out, counting(10, 3));
}

}  // namespace
