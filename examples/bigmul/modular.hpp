// Arithmetic modulo the transform's three primes, by Montgomery's method.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace bigmul {

using Word = std::uint32_t;

// A prime below 2^31. Residues are kept below it.
class Modulus {
 public:
  constexpr Modulus(Word prime, Word generator) : prime_(prime), inverse_(prime), generator_(generator) {
    while (prime * inverse_ != 1) inverse_ *= 2 - prime * inverse_;  // Newton's iteration, modulo 2^32
  }

  constexpr Word prime() const { return prime_; }

  // Of a number and the same number less the prime, the wrong one wraps round and so is the larger.
  constexpr Word reduce(Word below_twice_prime) const {
    return std::min(below_twice_prime, below_twice_prime - prime_);
  }
  constexpr Word add(Word a, Word b) const { return reduce(a + b); }
  constexpr Word subtract(Word a, Word b) const { return std::min(a - b, a - b + prime_); }

  // a * b / 2^32. If b comes from as_factor, that is the plain product; if both do, so does the result.
  constexpr Word multiply(Word a, Word b) const {
    const std::uint64_t product = std::uint64_t{a} * b;
    const std::uint64_t same_low_word = std::uint64_t{Word(product) * inverse_} * prime_;
    return subtract(product >> 32, same_low_word >> 32);
  }
  constexpr Word as_factor(Word value) const { return (std::uint64_t{value} << 32) % prime_; }

  // These take and give factors.
  constexpr Word power(Word base, Word exponent) const {
    Word result = as_factor(1);
    for (; exponent != 0; exponent /= 2, base = multiply(base, base)) {
      if (exponent % 2 == 1) result = multiply(result, base);
    }
    return result;
  }
  constexpr Word reciprocal(Word factor) const { return power(factor, prime_ - 2); }
  constexpr Word root_of_unity(Word order) const { return power(as_factor(generator_), (prime_ - 1) / order); }

 private:
  Word prime_, inverse_, generator_;
};

inline constexpr int prime_count = 3;
inline constexpr std::array<Modulus, prime_count> moduli{{{2113929217, 5}, {2013265921, 31}, {1811939329, 13}}};

// The highest power of two that divides each prime less one.
inline constexpr int max_transform_length = 1 << 25;

}  // namespace bigmul
