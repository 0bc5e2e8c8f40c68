// Rearranges matrices in place. Each function takes a buffer of row-major matrices, one after another, and their
// present shape. Extents are powers of two, at least min_extent, and one is at most twice the other.
#pragma once

#include "modular.hpp"

#include <lambent/lambent.hpp>

namespace bigmul {

namespace lm = lambent;

inline constexpr int min_extent = 32;

// n1 x n2 becomes 2 n1 x n2 / 2: the left halves of the rows, and below them the right halves.
void permute_to_half_width(const lm::buffer<Word>& matrices, int rows, int columns);
// The reverse: n1 x n2 becomes n1 / 2 x 2 n2.
void permute_to_double_width(const lm::buffer<Word>& matrices, int rows, int columns);

void transpose(const lm::buffer<Word>& matrices, int rows, int columns);

}  // namespace bigmul
