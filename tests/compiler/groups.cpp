// Work-groups: ids, local memory, barriers, and the operations across groups and sub-groups.
#include <lambent/lambent.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <span>
#include <stdexcept>

namespace {

namespace lm = lambent;
using Ints = std::vector<int>;

Ints counting(int count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

TEST(Items, KnowWhereTheyAre) {
  std::vector<std::array<std::int64_t, 8>> got(6 * 4 * 10);
  lm::parallel_for(lm::nd_range{lm::range{6, 4, 10}, lm::range{3, 1, 5}}, [&](auto it) {
    std::int64_t at = (it.global_id(0) * it.global_size(1) + it.global_id(1)) * it.global_size(2) + it.global_id(2);
    int d = int(at % 3);
    got[at] = {it.group_id(0), it.group_id(1),   it.group_id(2),    it.local_linear_id(),
               it.local_id(d), it.local_size(d), it.group_count(d), it.global_size(0)};
  });
  for (int at = 0; at < 240; ++at) {
    int global[] = {at / 40, at / 10 % 4, at % 10}, size[] = {3, 1, 5}, count[] = {2, 4, 2}, d = at % 3;
    std::array<std::int64_t, 8> wanted{global[0] / 3,       global[1], global[2] / 5, global[0] % 3 * 5 + global[2] % 5,
                                       global[d] % size[d], size[d],   count[d],      6};
    ASSERT_EQ(got[at], wanted) << at;
  }
}

TEST(Items, KeepWhatTheyReadBeforeABarrier) {
  Ints got(64);
  lm::parallel_for(lm::nd_range{64, 64}, [&](lm::item<1> it) {
    auto& cells = it.local<int[64]>();
    const int own = it.local_id();
    cells[own] = own;
    it.barrier();
    const int seen = cells[own ^ 1];
    it.barrier();
    cells[own] = 1;
    it.barrier();
    got[own] = seen ^ cells[0];
  });
  EXPECT_EQ(got, counting(64));
}

TEST(Items, InMoreRowsOfGroupsThanOneLaunchTakes) {
  const int rows = 66'000;
  Ints got(rows);
  lm::parallel_for(lm::nd_range{lm::range{rows, 1}, lm::range{1, 1}},
                   [&](lm::item<2> it) { got[it.global_id(0)] = int(it.group_id(0)); });
  EXPECT_EQ(got, counting(rows));
}

int reversed_through(const lm::item<1>& it, std::span<int> scratch, int x) {
  scratch[it.local_id()] = x;
  it.barrier();
  return scratch[it.local_size() - 1 - it.local_id()];
}

TEST(LocalMemory, OfEveryKindIsPassedToHelpers) {
  struct alignas(32) Record {
    char tag;
    int values[12];
  };
  lm::local_array<char> padding(3);
  lm::local_array<int> scratch(12), alias = scratch;
  Ints got(36);
  lm::parallel_for(lm::nd_range{36, 12}, [&](lm::item<1, 12> it) {
    Record& record = it.local<Record>();
    auto& other = it.local<int[12]>();
    if (it.local_id() == 0) padding[2] = record.tag = 1;
    int x = reversed_through(it, record.values, int(it.global_id()));
    x = reversed_through(it, other, x);
    x = reversed_through(it, scratch, x);
    got[it.global_id()] = x + 100 * (alias[11 - it.local_id()] == x) + 1000 * padding[2] * record.tag;
  });
  for (int i = 0; i < 36; ++i) EXPECT_EQ(got[i], 1100 + i / 12 * 12 + 11 - i % 12);
}

TEST(LocalMemory, DeclaredInALoopIsNewEachTime) {
  Ints got(128);
  int rounds = 5;
  lm::parallel_for(lm::nd_range{128, 128}, [&](lm::item<1> it) {
    int x = it.local_id();
    for (int round = 0; round < rounds; ++round) x = reversed_through(it, it.local<int[128]>(), x) + 1;
    got[it.local_id()] = x;
  });
  for (int i = 0; i < 128; ++i) EXPECT_EQ(got[i], 127 - i + 5);
}

TEST(LocalMemory, APointerMayPointIntoAnySpace) {
  Ints global = counting(12), got(12);
  lm::parallel_for(lm::nd_range{12, 12}, [&](lm::item<1> it) {
    int i = it.local_id();
    auto& shared = it.local<int[12]>();
    int own[2] = {200 + i, 300 + i};
    shared[i] = 100 + i;
    int* choices[] = {&global[i], &shared[i], &own[i % 2]};
    int* chosen = choices[global[i] % 3];
    *chosen += 1000;
    it.barrier();
    got[i] = *chosen + std::min(shared[i], own[0]);
  });
  for (int i = 0; i < 12; ++i) {
    int chosen = 1000 + i + (i % 3 == 0 ? 0 : i % 3 == 1 ? 100 : 200 + i % 2 * 100);
    EXPECT_EQ(got[i], chosen + (i % 3 == 1 ? 200 : 100) + i) << i;
  }
}

TEST(LocalMemory, AStoreThroughATableOfPointersIsSeenWithoutABarrier) {
  Ints choice = counting(12), got(12);
  lm::local_array<int> third(12);
  lm::parallel_for(lm::nd_range{12, 12}, [&](lm::item<1> it) {
    int i = it.local_id();
    auto& first = it.local<int[12]>();
    auto& second = it.local<int[12]>();
    first[i] = second[i] = third[i] = 1;
    int* places[] = {&first[i], &second[i], &third[i]};
    *places[choice[i] % 3] += 1;
    got[i] = 100 * first[i] + 10 * second[i] + third[i];
  });
  for (int i = 0; i < 12; ++i) EXPECT_EQ(got[i], (std::array{211, 121, 112}[i % 3])) << i;
}

TEST(Barriers, InLoopsAndUniformBranchesWithPrivateState) {
  const int size = 24, groups = 4;
  Ints got(size * groups, -1);
  lm::parallel_for(lm::nd_range{size * groups, size}, [&](lm::item<1> it) {
    if (it.group_id() == 2) return;
    auto& ring = it.local<int[size]>();
    int history[4] = {}, x = it.local_id();
    for (int outer = 0; outer <= it.group_id(); ++outer) {
      for (int inner = 0; inner < 3; ++inner) {
        if ((outer + inner) % 2 != 0) continue;
        ring[it.local_id()] = x;
        it.barrier();
        x = ring[(it.local_id() + 1) % size];
        it.barrier();
      }
      history[(outer + it.local_id()) % 4] += x;
    }
    got[it.global_id()] = history[0] + 100 * history[3];
  });
  for (int i = 0; i < size * groups; ++i) {
    int history[4] = {}, x = i % size;
    for (int outer = 0; outer <= i / size; ++outer) history[(outer + i % size) % 4] += x = (x + 2 - outer % 2) % size;
    EXPECT_EQ(got[i], i / size == 2 ? -1 : history[0] + 100 * history[3]) << i;
  }
}

TEST(Barriers, DozensInARowInThreeDimensions) {
  constexpr int size = 2 * 3 * 5, turns = 20;
  Ints got(4 * size);
  lm::parallel_for(lm::nd_range{lm::range{4, 3, 10}, lm::range{2, 3, 5}}, [&](lm::item<3> it) {
    auto& ring = it.local<int[size]>();
    const int own = it.local_linear_id(), first = int(it.group_id(0) * 2 + it.group_id(2)) * size;
    int x = first + own;
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) {
      ring[own] = x + turn;
      it.barrier();
      x = ring[(own + 1) % size];
      it.barrier();
    }
    got[first + own] = x;
  });
  for (int i = 0; i < 4 * size; ++i) EXPECT_EQ(got[i], i / size * size + (i + turns) % size + turns * (turns - 1) / 2);
}

TEST(Barriers, OrderGlobalMemory) {
  Ints between(192), got(192);
  lm::parallel_for(lm::nd_range{192, 96}, [&](lm::item<1> it) {
    between[it.global_id()] = int(it.global_id());
    it.barrier();
    got[it.global_id()] = between[it.group_id() * 96 + 95 - it.local_id()];
  });
  for (int i = 0; i < 192; ++i) EXPECT_EQ(got[i], i / 96 * 96 + 95 - i % 96);
}

// x -> a x + b. Composing these is associative and does not commute.
struct Affine {
  unsigned a, b;
  std::uint16_t steps;
  bool operator==(const Affine&) const = default;
};
constexpr auto then = [](Affine f, Affine g) {
  return Affine{g.a * f.a, g.a * f.b + g.b, std::uint16_t(f.steps + g.steps)};
};
Affine affine_of(std::int64_t i) { return {unsigned(2 * i + 3), unsigned(i * i + 1), 1}; }

TEST(GroupOperations, FollowItemOrderAtAnySize) {
  const Affine init{5, 7, 0};
  auto body = [init](auto& got) {
    return [&got, init](lm::item<1> it) {
      Affine x = affine_of(it.global_id());
      got[it.global_id()] = {it.inclusive_scan(x, then), it.exclusive_scan(x, init, then), it.reduce(x, then),
                             it.broadcast(x, it.local_size() / 2)};
    };
  };
  for (int size : {1, 2, 31, 32, 33, 100, 256}) {
    std::vector<std::array<Affine, 4>> got(2 * size);
    lm::parallel_for(lm::nd_range{2 * size, size}, body(got));
    for (int first : {0, size}) {
      Affine running{1, 0, 0};
      for (int i = first; i < first + size; ++i) {
        ASSERT_EQ(got[i][1], then(init, running)) << size << " " << i;
        running = then(running, affine_of(i));
        ASSERT_EQ(got[i][0], running) << size << " " << i;
        ASSERT_EQ(got[i][2], got[first + size - 1][0]) << size << " " << i;
        ASSERT_EQ(got[i][3], affine_of(first + size / 2)) << size << " " << i;
      }
    }
  }
}

TEST(GroupOperations, InTwoDimensionsAndInALoop) {
  Ints got(8 * 9);
  int rounds = 3;
  lm::parallel_for(lm::nd_range{lm::range{8, 9}, lm::range{8, 9}}, [&](lm::item<2> it) {
    int x = 0;
    for (int round = 0; round < rounds; ++round)
      x += it.exclusive_scan(1, 0, std::plus<>{}) + int(it.reduce(0.5f, std::plus<>{}));
    got[it.local_id(0) * 9 + it.local_id(1)] = x;
  });
  for (int i = 0; i < 72; ++i) EXPECT_EQ(got[i], 3 * (i + 36));
}

TEST(SubGroups, AreRunsOfConsecutiveItems) {
  struct Seen {
    int id, lane, size;
    Affine first, total;
    std::uint64_t odd;
    bool any, all;
  };
  const int items = 75;
  std::vector<Seen> got(items);
  lm::parallel_for(lm::nd_range{items, items}, [&](lm::item<1> it) {
    lm::sub_group lanes = it.sub_group();
    int i = it.local_id();
    lanes.barrier();
    got[i] = {lanes.id(),
              lanes.lane(),
              lanes.size(),
              lanes.shuffle(affine_of(i), 0),
              lanes.reduce(affine_of(i), then),
              lanes.ballot(i % 2),
              lanes.any(i == 40),
              lanes.all(i != 40)};
  });
  const int size = got[0].size;
  ASSERT_GE(size, 1);
  for (int i = 0; i < items; ++i) {
    int first = i / size * size, end = std::min(first + size, items);
    Affine total{1, 0, 0};
    std::uint64_t odd = 0;
    for (int k = first; k < end; ++k) total = then(total, affine_of(k)), odd |= std::uint64_t(k % 2) << (k - first);
    EXPECT_EQ(std::tuple(got[i].id, got[i].lane, got[i].odd), std::tuple(i / size, i % size, odd)) << i;
    EXPECT_TRUE(got[i].first == affine_of(first) && got[i].total == total) << i;
    EXPECT_TRUE(got[i].any == (first <= 40 && 40 < end) && got[i].all != got[i].any) << i;
  }
}

int sub_group_size() {
  Ints size(1);
  lm::parallel_for(lm::nd_range{1, 1}, [&](lm::item<1> it) { size[0] = it.sub_group().size(); });
  return size[0];
}

TEST(SubGroups, AreAsWideAsTheDeviceAllows) {
  const char* expected = std::getenv("LAMBENT_TEST_SUB_GROUP_SIZE");
  const bool is_nvidias = lm::default_queue().device().info().name.starts_with("NVIDIA");
  if (expected == nullptr && !is_nvidias) GTEST_SKIP() << "nothing says what this device allows";
  EXPECT_EQ(sub_group_size(), expected != nullptr ? std::stoi(expected) : 32);
}

// They also span the rows of a group, and have the same size in a kernel that can fault.
TEST(SubGroups, MayTakeDifferentWays) {
  constexpr int rows = 9, columns = 12, items = rows * columns;
  Ints weights(items), got(items);
  std::iota(weights.begin(), weights.end(), 1);
  lm::parallel_for(lm::nd_range{lm::range{rows, columns}, lm::range{rows, columns}}, [&](lm::item<2> it) {
    const lm::sub_group lanes = it.sub_group();
    auto& posted = it.local<int[items]>();
    const int i = it.local_linear_id();
    int x = weights.at(i);
    for (int round = 0; round < lanes.id() % 3; ++round) x = lanes.inclusive_scan(x, std::plus<>{});
    posted[i] = x;
    it.barrier();
    got[i] = posted[items - 1 - i];
  });
  const int size = sub_group_size();
  for (int first = 0; first < items; first += size) {
    const auto begin = weights.begin() + first, end = weights.begin() + std::min(first + size, items);
    for (int round = 0; round < first / size % 3; ++round) std::partial_sum(begin, end, begin);
  }
  EXPECT_EQ(got, Ints(weights.rbegin(), weights.rend()));
}

TEST(GroupFaults, StopTheGroupAtItsNextBarrier) {
  Ints in(64, 1), got(512);
  int bad = 333;
  auto body = [&](lm::item<1> it) {
    int x = 0;
    // Without the failed item's share, this loop would never end.
    while (x != 3 * 64) x += it.reduce(in.at(it.global_id() == bad && x > 0 ? 64 : it.local_id()), std::plus<>{});
    got[it.global_id()] = x;
  };
  try {
    lm::parallel_for(lm::nd_range{512, 64}, body);
    ADD_FAILURE() << "no kernel_error";
  } catch (const lm::kernel_error& error) {
    EXPECT_NE(std::string(error.what()).find("item 333"), std::string::npos) << error.what();
  }
  bad = -1;
  lm::parallel_for(lm::nd_range{512, 64}, body);
  EXPECT_EQ(got, Ints(512, 192));
}

TEST(LocalMemory, ReachesTheDevicesLimit) {
  constexpr int fixed = 14'000;
  const int room = int(lm::default_queue().device().info().local_memory_bytes / sizeof(int));
  if (room < fixed + 1000) GTEST_SKIP() << "the device has too little";
  const lm::local_array<int> rest(std::min(room - fixed - 100, 50'000));
  Ints wrong(64);
  lm::parallel_for(lm::nd_range{64, 64}, [&](lm::item<1> it) {
    auto& first = it.local<int[fixed]>();
    const int count = int(rest.size());
    for (int k = it.local_id(); k < fixed + count; k += 64) (k < fixed ? first[k] : rest[k - fixed]) = k;
    const int items = it.reduce(1, std::plus());
    it.barrier();
    for (int k = 63 - it.local_id(); k < fixed + count; k += items)
      wrong[it.local_id()] += (k < fixed ? first[k] : rest[k - fixed]) != k;
  });
  EXPECT_EQ(wrong, Ints(64));
}

TEST(BadGroups, AreRefusedBeforeAnythingRuns) {
  const int too_many = lm::default_queue().device().info().max_group_size + 1;
  Ints got(too_many);
  auto any = [&](lm::item<1> it) { got[it.global_id()] = 1; };
  EXPECT_THROW(lm::parallel_for(lm::nd_range{30, 16}, any), lm::usage_error);
  EXPECT_THROW(lm::parallel_for(lm::nd_range{30, 0}, any), lm::usage_error);
  EXPECT_THROW(lm::parallel_for(lm::nd_range{30, -3}, any), lm::usage_error);
  EXPECT_THROW(lm::parallel_for(lm::nd_range{too_many, too_many}, any), lm::usage_error);
  EXPECT_THROW(lm::parallel_for(lm::nd_range{32, 16}, [&](lm::item<1, 8> it) { got[it.global_id()] = 1; }),
               lm::usage_error);
  EXPECT_THROW(lm::local_array<int>(-1), lm::usage_error);
  lm::local_array<unsigned char> vast(lm::default_queue().device().info().local_memory_bytes + 1);
  EXPECT_THROW(lm::parallel_for(lm::nd_range{4, 4}, [&](lm::item<1> it) { got[0] = vast[it.local_id()]; }),
               lm::usage_error);
  EXPECT_THROW(
      lm::parallel_for(lm::nd_range{4, 4}, [&](lm::item<1> it) { got[0] = it.local<int[1 << 26]>()[it.local_id()]; }),
      lm::usage_error);
  lm::parallel_for(lm::nd_range{0, 16}, any);
  EXPECT_EQ(got, Ints(too_many));
}

}  // namespace
