#include "transform.hpp"

#include "butterflies.hpp"

#include <bit>
#include <stdexcept>
#include <vector>

namespace bigmul {
namespace {

constexpr int max_group_size = 256;

int exponent_of(int power_of_two) { return std::countr_zero(unsigned(power_of_two)); }

std::vector<int> bit_reversals(int count) {
  std::vector<int> reversed(count);
  for (int i = 1; i < count; ++i) reversed[i] = reversed[i / 2] / 2 + i % 2 * (count / 2);
  return reversed;
}

Roots make_roots(int rows, int columns, Direction direction) {
  const Roots roots{{prime_count, columns / 2}, {prime_count, columns}, {prime_count, rows}};
  const std::vector<int> reversed = bit_reversals(columns / 2);
  for (int prime = 0; prime < prime_count; ++prime) {
    const Modulus& modulus = moduli[prime];
    Word root = modulus.root_of_unity(rows * columns);
    if (direction == Direction::inverse) root = modulus.reciprocal(root);
    for (int i = 0; i < columns / 2; ++i) roots.of_blocks(prime, i) = modulus.power(root, reversed[i] * rows);
    for (int i = 0; i < columns; ++i) roots.fine(prime, i) = modulus.power(root, i);
    for (int i = 0; i < rows; ++i) roots.coarse(prime, i) = modulus.power(root, i * columns);
  }
  return roots;
}

// Transforms each row of matrices of this shape. Given `frequency_at`, it also multiplies frequency k of row r by
// w^(r k), which is the step between the two rounds of row transforms.
template <Direction direction>
void transform_rows(const lm::buffer<Word>& matrices, int rows, int length, const Roots& roots,
                    const lm::buffer<int>& frequency_at = {}) {
  const int group_size = std::min(length >> fused_levels, max_group_size);
  const int row_bits = exponent_of(rows), levels = exponent_of(length), fine_bits = exponent_of(roots.fine.extent(1));
  const lm::local_array<Word> scratch(padded(length));

  lm::parallel_for(lm::nd_range{matrices.size() / length * group_size, group_size}, [=](lm::item<1> it) {
    const int group = int(it.group_id()), row = group & (rows - 1), prime = (group >> row_bits) % prime_count;
    const Modulus modulus = moduli[prime];
    auto twiddled = [&](Word word, int place) {
      if (frequency_at.empty()) return word;
      const int exponent = row * frequency_at[place];
      const Word coarse = roots.coarse(prime, exponent >> fine_bits);
      return modulus.multiply(modulus.multiply(word, coarse), roots.fine(prime, exponent & ((1 << fine_bits) - 1)));
    };

    Word* words = &matrices[group * length];
    for (int i = it.local_id(); i < length; i += it.local_size()) {
      scratch[padded(i)] = direction == Direction::inverse ? twiddled(words[i], i) : words[i];
    }
    it.barrier();
    RowTransform<direction>(scratch.data(), levels, &roots.of_blocks(prime, 0), modulus).run(it);
    for (int i = it.local_id(); i < length; i += it.local_size()) {
      words[i] = direction == Direction::forward ? twiddled(scratch[padded(i)], i) : scratch[padded(i)];
    }
  });
}

}  // namespace

Transform::Transform(int least_length) {
  if (least_length > max_transform_length) throw std::length_error("the primes allow no transform longer than 2^25");
  const int levels = std::bit_width(unsigned(std::max(least_length, min_extent * min_extent) - 1));
  rows_ = 1 << levels / 2;
  columns_ = (1 << levels) / rows_;
  frequency_at_ = lm::buffer<int>(bit_reversals(rows_));
  forward_roots_ = make_roots(rows_, columns_, Direction::forward);
  inverse_roots_ = make_roots(rows_, columns_, Direction::inverse);
}

// The sixth step, a last transposition, would only put the frequencies in order.
void Transform::forward(const lm::buffer<Word>& sequences) const {
  transpose(sequences, rows_, columns_);
  transform_rows<Direction::forward>(sequences, columns_, rows_, forward_roots_, frequency_at_);
  transpose(sequences, columns_, rows_);
  transform_rows<Direction::forward>(sequences, rows_, columns_, forward_roots_);
}

void Transform::inverse(const lm::buffer<Word>& sequences) const {
  transform_rows<Direction::inverse>(sequences, rows_, columns_, inverse_roots_);
  transpose(sequences, rows_, columns_);
  transform_rows<Direction::inverse>(sequences, columns_, rows_, inverse_roots_, frequency_at_);
  transpose(sequences, columns_, rows_);
}

}  // namespace bigmul
