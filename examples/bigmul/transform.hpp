// The six-step number-theoretic transform, on the device and in place.
#pragma once

#include "matrices.hpp"

namespace bigmul {

// Powers of one root of unity w, of the transform's length n = rows * columns. Each table has a row for each prime.
struct Roots {
  lm::buffer<Word, 2> of_blocks;     // for the butterflies
  lm::buffer<Word, 2> fine, coarse;  // w^i and w^(i * columns), of which one product gives any power
};

// Works on a buffer of sequences of this length, of which the k-th is modulo moduli[k % prime_count].
class Transform {
 public:
  // The length is the least power of two that is long enough, and that makes a matrix of at least min_extent rows.
  explicit Transform(int least_length);

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  int length() const { return rows_ * columns_; }

  // The frequencies come out in a scrambled order, which a convolution does not mind.
  void forward(const lm::buffer<Word>& sequences) const;
  // Undoes forward, apart from a factor of the length.
  void inverse(const lm::buffer<Word>& sequences) const;

 private:
  int rows_, columns_;
  lm::buffer<int> frequency_at_;  // each place in a transformed column
  Roots forward_roots_, inverse_roots_;
};

}  // namespace bigmul
