// The transform of one row in local memory, by one work-group.
#pragma once

#include "modular.hpp"

#include <lambent/lambent.hpp>

namespace bigmul {

enum class Direction { forward, inverse };

// An item takes this many levels of butterflies in registers between two barriers.
inline constexpr int fused_levels = 3;

// These gaps spread the items of the last pass over a GPU's banks, and are rare enough for a processor's vectors.
constexpr int padded(int index) { return index + (index >> 5); }

// Each level halves every block of the row. Block b of any level has the factor roots[b].
template <Direction direction>
class RowTransform {
 public:
  RowTransform(Word* row, int levels, const Word* roots, Modulus modulus)
      : row_(row), levels_(levels), roots_(roots), modulus_(modulus) {}

  // Forward leaves the frequencies in bit-reversed order, which is how inverse takes them. Neither divides by the
  // length.
  void run(const lambent::item<1>& it) const {
    const int single = levels_ % fused_levels;
    if constexpr (direction == Direction::forward) {
      for (int level = 0; level < single; ++level) pass<1>(it, level);
      for (int level = single; level < levels_; level += fused_levels) pass<fused_levels>(it, level);
    } else {
      for (int level = levels_ - fused_levels; level >= single; level -= fused_levels) pass<fused_levels>(it, level);
      for (int level = single - 1; level >= 0; --level) pass<1>(it, level);
    }
  }

 private:
  template <int depth>
  void pass(const lambent::item<1>& it, int level) const {
    constexpr int radix = 1 << depth;
    const int stride_bits = levels_ - level - depth, stride = 1 << stride_bits;
    for (int task = it.local_id(); task < 1 << (levels_ - depth); task += it.local_size()) {
      const int block = task >> stride_bits, first = block * radix * stride + (task & (stride - 1));
      Word words[radix];
      for (int k = 0; k < radix; ++k) words[k] = row_[padded(first + k * stride)];
      butterflies<radix>(words, block);
      for (int k = 0; k < radix; ++k) row_[padded(first + k * stride)] = words[k];
    }
    it.barrier();
  }

  template <int radix>
  void butterflies(Word* words, int block) const {
    if constexpr (radix > 1) {
      constexpr int half = radix / 2;
      if constexpr (direction == Direction::forward) {
        for (int k = 0; k < half; ++k) split(words[k], words[half + k], roots_[block]);
      }
      butterflies<half>(words, 2 * block);
      butterflies<half>(words + half, 2 * block + 1);
      if constexpr (direction == Direction::inverse) {
        for (int k = 0; k < half; ++k) join(words[k], words[half + k], roots_[block]);
      }
    }
  }

  void split(Word& low, Word& high, Word root) const {
    const Word turned = modulus_.multiply(high, root);
    high = modulus_.subtract(low, turned);
    low = modulus_.add(low, turned);
  }

  void join(Word& low, Word& high, Word root) const {
    const Word difference = modulus_.subtract(low, high);
    low = modulus_.add(low, high);
    high = modulus_.multiply(difference, root);
  }

  Word* row_;
  int levels_;
  const Word* roots_;
  Modulus modulus_;
};

}  // namespace bigmul
