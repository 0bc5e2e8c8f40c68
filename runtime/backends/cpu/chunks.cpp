#include "backends/cpu/chunks.hpp"

#include "support/arithmetic.hpp"

#include <algorithm>

namespace lambent::detail {
namespace {

// For each thread. The most are enough to balance uneven items.
constexpr double fewest_chunks = 2, most_chunks = 16;
constexpr double operations_worth_a_chunk = 8192;
constexpr std::int64_t widest_granule = 64;  // whole vectors and cache lines for any element
constexpr std::int64_t vector_lanes = 16;

// Rows are cut at multiples of this. It gives way when that would leave threads without work: to a single vector for
// the sake of balance, and below that only so that each thread has something.
std::int64_t choose_granule(std::int64_t columns, std::int64_t row_chunks, int threads) {
  std::int64_t granule = widest_granule;
  const auto pieces = [&] { return std::max<std::int64_t>(columns / granule, 1) * row_chunks; };
  while (granule > vector_lanes && pieces() < std::int64_t{4} * threads) granule /= 2;
  while (granule > 1 && pieces() < threads) granule /= 2;
  return granule;
}

}  // namespace

Chunks::Chunks(const Extents& extents, int threads, bool keep_vectors_whole, double operations)
    : sizes_(extents.sizes) {
  const auto chunks_per_thread = static_cast<std::int64_t>(
      std::clamp(operations / (operations_worth_a_chunk * threads), fewest_chunks, most_chunks));
  const std::size_t last = extents.dimensions - 1;
  for (std::size_t dimension = 0; dimension <= last; ++dimension) {
    const std::int64_t wanted = divide_up(chunks_per_thread * threads, count());
    std::int64_t step = divide_up(sizes_[dimension], wanted);
    if (keep_vectors_whole && dimension == last && wanted > 1)
      step = round_up(step, choose_granule(sizes_[last], count(), threads));
    steps_[dimension] = step;
    counts_[dimension] = divide_up(sizes_[dimension], step);
  }
}

Chunks::Chunks(const Extents& extents, int threads, const cpu_tiles& tiles) : sizes_(extents.sizes) {
  const auto cut = [&](std::size_t dimension, std::int64_t step) {
    steps_[dimension] = std::min(step, sizes_[dimension]);
    counts_[dimension] = divide_up(sizes_[dimension], steps_[dimension]);
  };
  for (std::size_t dimension = 0; dimension < extents.dimensions; ++dimension) {
    const std::int64_t wanted = divide_up(static_cast<std::int64_t>(most_chunks) * threads, count());
    const std::int64_t tile = std::min(tiles.extents[dimension], sizes_[dimension]);
    cut(dimension, tile * divide_up(divide_up(sizes_[dimension], tile), wanted));
  }
  // The longest side is halved, which leaves the most to share.
  while (threads > 1 && count() < static_cast<std::int64_t>(fewest_chunks) * threads) {
    std::size_t longest = 0;
    for (std::size_t dimension = 1; dimension < extents.dimensions; ++dimension) {
      const bool stays_whole = tiles.extents[dimension] == INT64_MAX && steps_[longest] > 1;
      if (steps_[dimension] > steps_[longest] && !stays_whole) longest = dimension;
    }
    const std::int64_t half = divide_up<std::int64_t>(steps_[longest], 2);
    if (half >= vector_lanes) {
      cut(longest, round_up(half, vector_lanes));
    } else if (count() < threads && steps_[longest] > 1) {
      cut(longest, half);
    } else {
      break;
    }
  }
}

Box Chunks::operator[](std::int64_t chunk) const {
  Box box;
  for (int dimension = 2; dimension >= 0; --dimension) {
    // Dividing is a good part of a tiny launch's cost.
    const std::int64_t count = counts_[dimension];
    const std::int64_t outer = count == 1 ? chunk : chunk < count ? 0 : chunk / count;
    const std::int64_t begin = (chunk - outer * count) * steps_[dimension];
    box.begin[dimension] = begin;
    box.end[dimension] = begin + std::min(steps_[dimension], sizes_[dimension] - begin);
    chunk = outer;
  }
  return box;
}

}  // namespace lambent::detail
