// Seeded random cases for the algorithms' properties, with sizes around the edges of every tile and block.
#pragma once

#include <lambent/lambent.hpp>

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace lm = lambent;

struct Case {
  std::size_t size;
  std::size_t in_offset, out_offset;  // of the operands within their arrays
  std::uint64_t seed;
};

// `holds` must return true for every case. The sizes are 0, 1, and those near multiples of `edges`. RC_PARAMS, such as
// "seed=7 max_success=1000", gives other cases or more.
void check_property(const std::vector<int>& edges, const std::function<bool(const Case&)>& holds);

// The sizes at which a kernel with this shape changes its path.
inline std::vector<int> edges_of(std::initializer_list<lm::detail::algorithms::tile_shape> shapes) {
  std::vector<int> edges{lm::detail::algorithms::tuning::min_block};
  for (const auto& shape : shapes)
    edges.insert(edges.end(), {shape.width, shape.lanes * shape.width, shape.span(), shape.size(), shape.size()});
  return edges;
}

// SplitMix64.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

// make(random bits, index) for each element.
template <class T>
std::vector<T> generate(const Case& test, const auto& make) {
  std::vector<T> values;
  values.reserve(test.size);
  for (std::size_t i = 0; i < test.size; ++i) values.push_back(static_cast<T>(make(scramble(test.seed + i), i)));
  return values;
}

template <class T>
std::vector<T> random_bits(const Case& test) {
  return generate<T>(test, [](std::uint64_t bits, std::size_t) { return bits; });
}

// Part of a larger buffer, whose other bytes must not change.
template <class T>
class Fenced {
 public:
  Fenced(const std::vector<T>& contents, std::size_t offset) : whole_(offset + contents.size() + 3), offset_(offset) {
    const lm::buffer_view<T> view = whole_.write();
    for (std::byte& byte : std::as_writable_bytes(std::span(view))) byte = pattern;
    for (std::size_t i = 0; i < contents.size(); ++i) view[offset + i] = contents[i];
    part = whole_.subspan(offset, contents.size());
  }

  bool is_intact() const {
    const lm::buffer_view<const T> view = whole_.read();
    for (const std::span<const T> fence : {view.first(offset_), view.subspan(offset_ + part.size())})
      for (const std::byte byte : std::as_bytes(fence))
        if (byte != pattern) return false;
    return true;
  }
  bool holds(const std::vector<T>& expected) const { return is_intact() && part.to_vector() == expected; }

  lm::buffer<T> part;

 private:
  static constexpr std::byte pattern{0xa5};

  lm::buffer<T> whole_;
  std::size_t offset_;
};

// x -> scale * x + shift. To compose these is associative and does not commute. It has padding, and no default
// constructor.
struct Affine {
  explicit Affine(std::uint64_t bits) : scale(static_cast<std::uint32_t>(bits) | 1), shift(bits >> 7) {}
  bool operator==(const Affine&) const = default;

  std::uint32_t scale;
  std::uint64_t shift;
};

inline constexpr auto compose = [](Affine first, const Affine& then) {
  first.shift = static_cast<std::uint32_t>(then.scale * first.shift + then.shift);
  first.scale *= then.scale;
  return first;
};

// Too large for a tile.
struct Large {
  explicit Large(std::uint64_t bits) {
    for (std::uint32_t& word : words) word = static_cast<std::uint32_t>(bits = scramble(bits));
  }
  bool operator==(const Large&) const = default;

  std::uint32_t words[19];
};

// The first word of the one, and the rest of the other.
inline constexpr auto splice = [](const Large& first, Large last) {
  last.words[0] = first.words[0];
  last.words[1] += first.words[1];
  return last;
};
