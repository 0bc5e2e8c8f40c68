#include "agreement.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <span>

namespace {

struct Colour {
  std::uint8_t red, green, blue;
};
struct Point {
  float x, y;
};
struct [[gnu::packed]] Packed {
  char tag;
  double weight;
  int low : 5;
  unsigned high : 19;
};

// The host's calling convention passes these as i24 and <2 x float>.
Colour rotated(Colour colour) { return {colour.green, colour.blue, std::uint8_t(colour.red + 200)}; }
Point mirrored(Point point) { return {point.y, -point.x}; }

TEST(Memory, SmallStructsByValue) {
  expect_same([](int i) {
    const Colour colour = rotated({std::uint8_t(i), std::uint8_t(i * 7), std::uint8_t(i >> 1)});
    const Point point = mirrored({float(i), 2});
    return results<float>(colour.red, colour.green, colour.blue, point.x, point.y);
  });
}

TEST(Memory, PackedStructsAndBitFields) {
  std::vector<Packed> records(item_count, {'a', 1.5, -3, 70'000});
  lm::parallel_for(item_count, [&](int i) {
    records[i].weight *= i;
    records[i].low -= i % 8;
    records[i].high += i;
  });
  for (int i = 0; i < item_count; ++i) {
    const Packed record = records[i];
    ASSERT_EQ(results<double>(record.tag, record.weight, record.low, record.high),
              results<double>('a', 1.5 * i, -3 - i % 8, 70'000 + i));
  }
}

TEST(Memory, PackedStructsAtAnyAddress) {
  struct [[gnu::packed]] Pair {
    int from, to;
  };
  std::vector<char> bytes(item_count * sizeof(Pair) + 16);
  for (const int offset : {0, 1, 4, 16}) {
    const std::span pairs(reinterpret_cast<Pair*>(bytes.data() + offset), item_count);
    for (int i = 0; i < item_count; ++i) pairs[i] = {i * 0x10101 + offset, 0};
    lm::parallel_for(item_count, [=](int i) { pairs[i].to = pairs[i].from + 1; });
    for (int i = 0; i < item_count; ++i) ASSERT_EQ(int{pairs[i].to}, i * 0x10101 + offset + 1);
  }
}

TEST(Memory, OneObjectThroughSeveralTypes) {
  expect_same([](int i) {
    union {
      float reals[4];
      std::uint16_t halves[8];
      std::uint64_t words[2];
    } cell{};
    cell.words[i % 2] = noise(i);
    cell.reals[i % 4] = float(i);
    cell.halves[i % 7] ^= 0x55;
    return results(cell.words[i / 2 % 2], cell.halves[i % 8]);
  });
}

TEST(Memory, OverlappingArraysOfDifferentTypes) {
  std::vector<float> reals(item_count, 1);
  const std::span words(reinterpret_cast<std::uint32_t*>(reals.data()), reals.size());
  std::vector<float> seen(item_count);
  lm::parallel_for(item_count, [&](int i) {
    reals[i] = 2;
    const std::uint32_t three = 0x40400000;
    std::memcpy(&words[i], &three, sizeof three);
    seen[i] = reals[i];
  });
  EXPECT_EQ(seen, std::vector<float>(item_count, 3));
}

TEST(Memory, AddressArithmetic) {
  expect_same([](int i) {
    alignas(16) int cells[16];
    std::iota(cells, cells + 16, i);
    const int* cell = &cells[i % 13];
    const auto address = reinterpret_cast<std::uintptr_t>(cell);
    return results(*__builtin_align_down(cell, 16), address % 16, *reinterpret_cast<const int*>(address ^ 4));
  });
}

TEST(Memory, VolatileAccess) {
  expect_same([](int i) {
    volatile short cells[2] = {1, 2};
    cells[i % 2] = short(i);
    return results(cells[0], cells[1]);
  });
}

TEST(Memory, NamesThatOpenclReserves) {
  std::vector<int> global(item_count), größe(item_count, 2);
  int kernel = 3, half = 4, float4 = 5, min = 6, M_PI_F = 7, get_global_id = 8;
  lm::parallel_for(item_count, [&](int local) {
    global[local] = std::min(local, min) + größe[local] * kernel + half * float4 + M_PI_F * get_global_id;
  });
  for (int i = 0; i < item_count; ++i) ASSERT_EQ(global[i], std::min(i, 6) + 82);
}

TEST(Memory, BlockCopiesOfAnyLength) {
  expect_same([](int i) {
    unsigned char bytes[64];
    std::iota(bytes, bytes + 64, i);
    std::memmove(bytes + i % 13, bytes + i % 7, i % 41);
    std::memset(bytes + i % 5, i, i % 11);
    std::array<std::uint64_t, 7> words;
    std::memcpy(words.data(), bytes + i % 8, sizeof words);
    return words;
  });
}

constexpr auto large_table = [] {
  std::array<std::uint64_t, 9000> table{};
  for (std::size_t k = 0; k < table.size(); ++k) table[k] = k * k * k;
  return table;
}();
static_assert(sizeof large_table > 64 << 10);

TEST(Memory, ConstantTables) {
  expect_same([](int i) {
    static constexpr Packed records[] = {{'x', 2, -1, 9}, {'y', 3, 4, 500'000}};
    return results("lambent"[i % 7], large_table[8999 - i * 31], records[i % 2].weight, records[i % 2].high);
  });
}

TEST(Memory, PointersToEitherSpace) {
  auto update = [](std::vector<int>& data, int i) {
    int spare[3] = {i, 4, 90}, other[2] = {7, 8};
    int* choices[] = {&data[i], &spare[i % 3], &other[i % 2], nullptr};
    int* target = choices[noise(i) % 4];
    if (target) *target += 1000;
    const int* lowest = std::min_element(spare, spare + 1 + i % 3);
    data[i] += std::min(data[i], spare[1]) + other[i % 2] + int(lowest - spare) + (target == &data[i] ? 5 : 0);
  };
  std::vector<int> got(item_count, 3), wanted = got;
  lm::parallel_for(item_count, [&](int i) { update(got, i); });
  for (int i = 0; i < item_count; ++i) update(wanted, i);
  EXPECT_EQ(got, wanted);
}

TEST(PrivateMemory, OfAQuarterOfAMebibyteFitsEveryDevice) {
  struct Large {
    int cells[65536];
  };
  std::vector<Large> in(8), out(8);
  lm::parallel_for(8, [&](int i) {
    Large own = in[i];
    own.cells[i] += 1;
    out[i] = own;
  });
  EXPECT_EQ(out[3].cells[3], 1);
}

}  // namespace
