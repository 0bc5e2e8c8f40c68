#include "multiply.hpp"

#include "carries.hpp"

#include <stdexcept>

namespace bigmul {

lm::buffer<Word> multiply(const Transform& transform, const lm::buffer<Word>& a, const lm::buffer<Word>& b) {
  const int length = transform.length(), a_size = int(a.size()), b_size = int(b.size());
  if (a_size + b_size > length) throw std::length_error("the transform is shorter than the product");

  // Both factors, modulo all the primes, go through each kernel together. A limb is below every prime already.
  const lm::buffer<Word> sequences(2 * prime_count * length, lm::uninitialized);
  lm::parallel_for(lm::range{prime_count, length}, [=](int prime, int i) {
    sequences[prime * length + i] = i < a_size ? a[i] : 0;
    sequences[(prime_count + prime) * length + i] = i < b_size ? b[i] : 0;
  });
  transform.forward(sequences);

  // Makes up for the inverse transform's factor of the length, and for the 2^32 that multiplying two plain words loses.
  std::array<Word, prime_count> scales{};
  std::ranges::transform(moduli, scales.begin(), [&](const Modulus& modulus) {
    return modulus.as_factor(modulus.reciprocal(modulus.as_factor(length)));
  });
  lm::parallel_for(length, [=](int i) {
    for (int prime = 0; prime < prime_count; ++prime) {
      Word& word = sequences[prime * length + i];
      word = moduli[prime].multiply(moduli[prime].multiply(word, scales[prime]),
                                    sequences[(prime_count + prime) * length + i]);
    }
  });

  const lm::buffer<Word> residues = sequences.subspan(0, prime_count * length);
  transform.inverse(residues);
  lm::buffer<Word> product(a_size + b_size, lm::uninitialized);
  residues_to_limbs(residues, product);
  return product;
}

}  // namespace bigmul
