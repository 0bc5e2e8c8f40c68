// What the generated loop nests work on.
#pragma once

#include "harness.hpp"

// At these sizes a GPU would seldom choose its tiles, or a launch collapse its loops.
inline const int has_rewrites = setenv("LAMBENT_TILES", "always", 0) + setenv("LAMBENT_COLLAPSE", "always", 0);

enum class Overlap { none, c_is_out, a_is_out };

inline int hidden(int size) {
  const volatile int copy = size;
  return copy;
}

// Sums of these round, so their order shows.
template <class T>
std::vector<T> random_elements(std::size_t count, std::mt19937& generator) {
  std::vector<T> values(count);
  for (T& value : values) value = T(T(generator() % 250) / T(3));
  return values;
}

// If `a` is `out`, then `out` starts `shift` elements into it.
template <class A, class B, class O>
void expect_same_nest(void (*kernel)(const lm::queue&, std::span<const A>, std::span<const B>, std::span<const O>,
                                     std::span<O>),
                      std::array<std::size_t, 3> counts, Overlap overlap, std::size_t shift, unsigned seed) {
  const auto result_on = [&](const lm::queue& queue) {
    std::mt19937 generator(seed);
    std::vector<A> a = random_elements<A>(counts[0], generator);
    std::vector<B> b = random_elements<B>(counts[1], generator);
    std::vector<O> c = random_elements<O>(counts[2], generator), out = random_elements<O>(counts[2], generator);
    {
      const Fenced fenced_a(a, seed);
      const Fenced fenced_b(b, seed / 2);
      const Fenced fenced_c(c, seed / 4), fenced_out(out, seed / 8);
      const bool is_a = overlap == Overlap::a_is_out;
      kernel(queue, {is_a ? reinterpret_cast<A*>(fenced_out.first) : fenced_a.first, a.size()},
             {fenced_b.first, b.size()}, {overlap == Overlap::c_is_out ? fenced_out.first : fenced_c.first, c.size()},
             std::span(fenced_out.first, out.size()).subspan(is_a ? shift : 0));
    }
    return out;
  };
  const std::vector<O> wanted = result_on(lm::queue(lm::device::find("host"))), got = result_on(lm::default_queue());
  const auto has_same_bits = [](const O& x, const O& y) {
    // Processors differ in the sign of the NaN that they make.
    return (std::isnan(x) && std::isnan(y)) ||
           std::bit_cast<std::array<u8, sizeof x>>(x) == std::bit_cast<std::array<u8, sizeof y>>(y);
  };
  const auto [ours, theirs] = std::ranges::mismatch(got, wanted, has_same_bits);
  EXPECT_EQ(ours, got.end()) << "element " << ours - got.begin() << " is " << +*ours << ", not " << +*theirs;
}
