// The matrix product with register tiles. A group works on a tile of the product, and each item keeps its part of the
// tile in registers, so that one value read from local memory serves many multiplications.
#pragma once

#include <lambent/lambent.hpp>

#include <algorithm>
#include <stdexcept>

namespace sgemm {

namespace lm = lambent;

// Each row is stored in fours, which a GPU loads with one instruction.
using Matrix = lm::buffer<lm::float4, 2>;

// Every side of every matrix must be a multiple of this.
inline constexpr int granule = 256;

// An item has Down x Across blocks of 4 x 4 sums. The group goes through the factors in slices of Depth.
template <int Down, int Across, int Depth>
struct Product {
  static constexpr int items = 256, rows = 64 * Down, columns = 64 * Across;
  static constexpr int left_loads = rows * Depth / 4 / items, right_loads = Depth * columns / 4 / items;

  // The left slice is transposed. Its padding spreads the items that transpose it over all banks.
  struct Slice {
    lm::float4 left[Depth][rows / 4 + 1], right[Depth][columns / 4];
  };
  struct Loaded {
    lm::float4 left[left_loads], right[right_loads];
  };
  struct Factors {
    lm::float4 left[Down], right[Across];
  };

  void operator()(lm::item<2, 1, items> it) const {
    const unsigned id = it.local_id(1), warp = id / 32, lane = id % 32;
    const int top = int(it.group_id(0)) * rows, start = int(it.group_id(1)) * columns / 4, inner = int(b.extent(0));
    // In fours. The lanes of a warp read 4 places on the left and 8 on the right, which takes one access each.
    const unsigned y = warp / 2 * 4 * Down + lane / 2 % 4, x = warp % 2 * 8 * Across + lane / 8 * 2 + lane % 2;
    auto& slices = it.template local<Slice[2]>();

    Loaded loaded;
    const auto load = [&](int first) {
      for (int p = 0; p < left_loads; ++p) loaded.left[p] = a(top + left_row(id, p), first / 4 + left_four(id, p));
      for (int p = 0; p < right_loads; ++p) loaded.right[p] = b(first + right_row(id, p), start + id % (columns / 4));
    };
    const auto share = [&](Slice& slice) {
      for (int p = 0; p < left_loads; ++p) {
        const unsigned row = left_row(id, p);
        for (int j = 0; j < 4; ++j) slice.left[left_four(id, p) * 4 + j][row / 4][row % 4] = loaded.left[p][j];
      }
      for (int p = 0; p < right_loads; ++p) slice.right[right_row(id, p)][id % (columns / 4)] = loaded.right[p];
      it.barrier();
    };
    const auto factors_at = [&](const Slice& slice, int k) {
      Factors factors;
      for (int i = 0; i < Down; ++i) factors.left[i] = slice.left[k][y + 4 * i];
      for (int j = 0; j < Across; ++j) factors.right[j] = slice.right[k][x + 8 * j];
      return factors;
    };

    // The next slice, and the next factors, are on their way while the present ones are multiplied.
    lm::float4 sums[4 * Down][Across] = {};
    load(0);
    share(slices[0]);
    Factors next = factors_at(slices[0], 0);
    for (int first = 0, side = 0; first < inner; first += Depth) {
      load(std::min(first + Depth, inner - Depth));
#pragma GCC unroll 16
      for (int k = 0; k < Depth; ++k) {
        const Factors now = next;
        if (k == Depth - 1) share(slices[side ^= 1]);
        next = factors_at(slices[side], (k + 1) % Depth);
#pragma GCC unroll 16
        for (int i = 0; i < 4 * Down; ++i) {
          for (int j = 0; j < Across; ++j) {
            for (int e = 0; e < 4; ++e) sums[i][j][e] += now.left[i / 4][i % 4] * now.right[j][e];
          }
        }
      }
    }
#pragma GCC unroll 16
    for (int i = 0; i < 4 * Down; ++i) {
      for (int j = 0; j < Across; ++j) c(top + (y + i / 4 * 4) * 4 + i % 4, start + x + 8 * j) = sums[i][j];
    }
  }

  // Where an item's p-th load lies in a slice.
  static unsigned left_row(unsigned id, int p) { return id / 2 + p % (rows / 128) * 128; }
  static unsigned left_four(unsigned id, int p) { return id % 2 + p / (rows / 128) * 2; }
  static unsigned right_row(unsigned id, int p) { return (id + p * items) / (columns / 4); }

  Matrix a, b, c;
};

template <class Kernel = Product<2, 2, 8>>
lm::event multiply(const lm::queue& queue, const Matrix& a, const Matrix& b, const Matrix& c) {
  const std::size_t rows = c.extent(0), columns = 4 * c.extent(1), inner = b.extent(0);
  if (a.extent(0) != rows || 4 * a.extent(1) != inner || 4 * b.extent(1) != columns) {
    throw std::invalid_argument("the matrices do not fit each other");
  }
  if (rows % granule != 0 || columns % granule != 0 || inner % granule != 0 || inner == 0) {
    throw std::invalid_argument("each side must be a multiple of 256");
  }
  const lm::range all{rows / Kernel::rows, columns / Kernel::columns * Kernel::items};
  return lm::parallel_for(queue, lm::nd_range{all, lm::range{1, Kernel::items}}, Kernel{a, b, c});
}

}  // namespace sgemm
