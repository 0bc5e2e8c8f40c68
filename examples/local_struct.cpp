// A struct in local memory: each work-group tallies its share of the letters there, and then adds its tally to the
// total. Usage: scripts/run examples/local_struct.cpp [LETTERS]
#include "example.hpp"

#include <lambent/lambent.hpp>

#include <algorithm>
#include <random>
#include <vector>

namespace lm = lambent;

constexpr int alphabet = 26, group_size = 256, letters_per_group = 64 * group_size;

struct Tally {
  int of_letter[alphabet];
  int doubled;  // letters that repeat the one before
  bool operator==(const Tally&) const = default;
};

int main(int argc, char** argv) try {
  const int length = example::size_argument(argc, argv, "the number of letters", 10'000'000, 1'000'000'000);
  std::vector<char> text(length);
  std::ranges::generate(text, [random = std::minstd_rand()]() mutable { return 'a' + random() % alphabet; });

  Tally total{};
  const int groups = (length + letters_per_group - 1) / letters_per_group;
  lm::parallel_for(lm::nd_range{groups * group_size, group_size}, [&](lm::item<1> it) {
    Tally& tally = it.local<Tally>();
    const int me = it.local_id();
    if (me == 0) tally = {};
    it.barrier();

    const int first = int(it.group_id()) * letters_per_group, last = std::min(first + letters_per_group, length);
    for (int i = first + me; i < last; i += group_size) {
      ++lm::atomic_ref<int>(tally.of_letter[text[i] - 'a']);
      if (i > 0 && text[i] == text[i - 1]) ++lm::atomic_ref<int>(tally.doubled);
    }
    it.barrier();

    if (me < alphabet) lm::atomic_ref<int>(total.of_letter[me]) += tally.of_letter[me];
    if (me == 0) lm::atomic_ref<int>(total.doubled) += tally.doubled;
  });

  Tally expected{};
  for (char previous = 0; const char letter : text) {
    ++expected.of_letter[letter - 'a'];
    expected.doubled += letter == previous;
    previous = letter;
  }
  example::check(total == expected, "the tally differs from a plain loop's");
  std::printf("Of %d letters, %d are e and %d repeat the one before\n", length, total.of_letter['e' - 'a'],
              total.doubled);
} catch (const std::exception& error) {
  return example::report(error);
}
