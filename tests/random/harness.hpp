// What the generated kernels work on, and operations that are defined for all operands.
#pragma once

#include <lambent/lambent.hpp>

#include <gtest/gtest.h>

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <random>
#include <span>
#include <vector>

namespace lm = lambent;

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

struct Record {
  i32 key;
  u8 flag;
  float weight;
  i16 pair[2];

  bool operator==(const Record&) const = default;
};

// An item owns `planes` elements of each output. The inputs are as long.
inline constexpr int planes = 4, counter_count = 8;

struct Data {
  int n;
  u32 p, q;
  std::vector<u32> words;
  std::vector<u8> bytes;
  std::vector<i64> longs;
  std::vector<float> reals;
  std::vector<Record> records;
  std::vector<u32> out_words;
  std::vector<u8> out_bytes;
  std::vector<u64> out_longs;
  std::vector<Record> out_records;
  std::vector<u32> counters;
  // Any item may update any element of these.
  std::vector<u64> tallies;
  std::vector<u8> marks;
  std::vector<i32> peaks;
  std::vector<double> sums;
};

inline Data make_data(int n, unsigned seed) {
  std::mt19937_64 generator(seed);
  auto next = [&] { return generator() >> generator() % 64; };
  auto filled = [&](auto make) {
    std::vector<decltype(make())> values(planes * n);
    std::ranges::generate(values, make);
    return values;
  };
  auto word = [&] { return u32(next()); };
  auto byte = [&] { return u8(next()); };
  auto real = [&] { return float(i16(next())) / 8; };
  auto record = [&] { return Record{i32(next()), byte(), real(), {i16(next()), i16(next())}}; };
  return {n,
          word(),
          word(),
          filled(word),
          filled(byte),
          filled([&] { return i64(next() - next()); }),
          filled(real),
          filled(record),
          filled(word),
          filled(byte),
          filled([&] { return u64(next()); }),
          filled(record),
          std::vector<u32>(counter_count),
          filled([&] { return u64(next()); }),
          filled(byte),
          filled([&] { return i32(next()); }),
          filled([&] { return double(real()); })};
}

// Stands in for a vector while it lives, and begins or ends at a page that no one may touch.
template <class T>
class Fenced {
 public:
  Fenced(std::vector<T>& home, unsigned side) : home_(home), room_((home.size() * sizeof(T) / page + 1) * page) {
    mapping_ = static_cast<char*>(mmap(nullptr, room_ + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(mapping_ + page, room_, PROT_READ | PROT_WRITE);
    first = reinterpret_cast<T*>(mapping_ + page + (side % 2 == 0 ? 0 : room_ - home.size() * sizeof(T)));
    std::ranges::copy(home, first);
  }
  Fenced(const Fenced&) = delete;
  Fenced& operator=(const Fenced&) = delete;
  ~Fenced() {
    std::copy_n(first, home_.size(), home_.begin());
    munmap(mapping_, room_ + 2 * page);
  }

  T* first;

 private:
  static constexpr std::size_t page = 4096;

  std::vector<T>& home_;
  std::size_t room_;
  char* mapping_;
};

template <class T>
T quotient(T a, T b) {
  return b == 0 || b == T(-1) ? a : T(a / b);
}

template <class T>
T rest(T a, T b) {
  return b == 0 || b == T(-1) ? a : T(a % b);
}

inline Record blended(Record a, const Record& b) {
  if (a.key < b.key) a.flag = u8(a.flag + b.flag);
  a.pair[b.flag % 2] = b.pair[0];
  return a;
}

template <class T>
T bounded(T x) {
  return x > -30000 && x < 30000 && (x > T(1e-3) || x < T(-1e-3)) ? x : T(1);
}

inline void expect_same_as_host(void (*kernel)(const lm::queue&, Data&), int n, unsigned seed) {
  Data got = make_data(n, seed), wanted = got;
  kernel(lm::queue(lm::device::find("host")), wanted);
  kernel(lm::default_queue(), got);
  EXPECT_EQ(got.out_words, wanted.out_words);
  EXPECT_EQ(got.out_bytes, wanted.out_bytes);
  EXPECT_EQ(got.out_longs, wanted.out_longs);
  EXPECT_EQ(got.out_records, wanted.out_records);
  EXPECT_EQ(got.counters, wanted.counters);
  EXPECT_EQ(got.tallies, wanted.tallies);
  EXPECT_EQ(got.marks, wanted.marks);
  EXPECT_EQ(got.peaks, wanted.peaks);
  EXPECT_EQ(got.sums, wanted.sums);
}
