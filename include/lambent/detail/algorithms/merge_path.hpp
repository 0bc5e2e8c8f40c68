// Cuts the merge of two sorted runs into pieces of equal length, and drives a merge sort's passes.
//
// With a comparator that is no strict weak order, the cuts may cross, and merging between them would lose elements. So
// they are checked, and a pass whose cuts cross only copies.
#pragma once

#include <lambent/detail/algorithms/launch.hpp>
#include <lambent/detail/algorithms/table.hpp>

#include <cstdint>
#include <utility>

namespace lambent::detail::algorithms {

// What is left of the two runs, [left, left_end) and [right, right_end).
template <class Index>
struct merge_ranges {
  Index left, left_end, right, right_end;

  // The two runs of `run` elements from `first` on, cut short at `count`.
  static merge_ranges pair_at(Index first, Index run, Index count) {
    const Index middle = smaller<Index>(first + run, count);
    return {first, middle, middle, smaller<Index>(middle + run, count)};
  }

  // How many of the first `taken` merged elements come from the left. On a tie the left goes first.
  Index cut(const auto& keys, Index taken, const auto& less) const {
    Index low = larger<Index>(taken - (right_end - right), 0), high = smaller<Index>(taken, left_end - left);
    while (low < high) {
      const Index middle = low + ((high - low) >> 1);
      const bool is_too_many = static_cast<bool>(less(keys[right + taken - 1 - middle], keys[left + middle]));
      high = is_too_many ? middle : high;
      low = is_too_many ? low : middle + 1;
    }
    return low;
  }
};

// One pass, in which runs of `run_pieces` pieces are merged in pairs.
struct merge_pass {
  std::int64_t first_piece_of_pair(std::int64_t piece) const { return piece & -(2 * run_pieces); }
  merge_ranges<std::int64_t> pair_of(std::int64_t piece) const {
    return merge_ranges<std::int64_t>::pair_at(first_piece_of_pair(piece) * piece_size, run_pieces * piece_size, count);
  }
  std::int64_t taken_before(std::int64_t piece) const { return (piece - first_piece_of_pair(piece)) * piece_size; }

  merge_ranges<std::int64_t> between_cuts(std::int64_t piece) const {
    const merge_ranges<std::int64_t> pair = pair_of(piece);
    const std::int64_t taken = taken_before(piece), cut = cuts[piece];
    if (pair.left + taken + piece_size >= pair.right_end)
      return {pair.left + cut, pair.left_end, pair.right + taken - cut, pair.right_end};
    const std::int64_t next = cuts[piece + 1];
    return {pair.left + cut, pair.left + next, pair.right + taken - cut, pair.right + taken + piece_size - next};
  }

  // The elements that make up the piece.
  merge_ranges<std::int64_t> sources_of(std::int64_t piece) const {
    const merge_ranges<std::int64_t> ranges = between_cuts(piece);
    const std::int64_t first = piece * piece_size, end = smaller(first + piece_size, count);
    return crossed[0] == 0 ? ranges : merge_ranges<std::int64_t>{first, end, end, end};
  }

  buffer<std::int64_t> cuts;
  buffer<std::uint32_t> crossed;
  std::int64_t count, piece_size, run_pieces;
};

inline namespace LAMBENT_LAUNCH_NAMESPACE {

template <class Key, class Less>
void find_cuts(const queue& queue, const merge_pass& pass, const buffer<Key>& keys, const Less& less,
               std::source_location where) {
  const auto kernel = [=](std::int64_t piece) {
    const std::int64_t cut = pass.pair_of(piece).cut(keys, pass.taken_before(piece), less);
    pass.cuts[piece] = cut;
    if (piece == 0) pass.crossed[0] = 0;
  };
  lambent::parallel_for(queue, pass.cuts.size(), kernel, where);
}

// A template, so that only programs that sort compile the kernel.
template <class Pass>
void check_cuts(const queue& queue, const Pass& pass, std::source_location where) {
  const auto kernel = [pass](std::int64_t piece) {
    const merge_ranges<std::int64_t> ranges = pass.between_cuts(piece);
    if (ranges.left > ranges.left_end || ranges.right > ranges.right_end) pass.crossed[0] = 1;
  };
  lambent::parallel_for(queue, pass.cuts.size(), kernel, where);
}

// `sort_pieces(spare, ends_in_spare)` sorts each piece of `data`, and leaves it there or in `spare`.
// `merge_pieces(pass, from, to)` makes each piece of `to`.
template <class Key, class Value, class Less>
event merge_sort_with(const queue& queue, const sort_table<Key, Value>& data, std::int64_t piece_size, const Less& less,
                      const auto& sort_pieces, const auto& merge_pieces, std::source_location where) {
  const std::int64_t count = pieces(data.count(), piece_size);
  merge_pass pass{temporary<std::int64_t>(queue, count, where), temporary<std::uint32_t>(queue, 1, where), data.count(),
                  piece_size, 1};
  auto from = data, to = sort_table<Key, Value>::make_temporary(queue, data.count(), where);
  bool starts_in_spare = false;
  for (std::int64_t run = 1; run < count; run *= 2) starts_in_spare = !starts_in_spare;
  event done = sort_pieces(to, starts_in_spare);
  if (starts_in_spare) std::swap(from, to);
  for (; pass.run_pieces < count; pass.run_pieces *= 2, std::swap(from, to)) {
    find_cuts(queue, pass, from.keys, less, where);
    check_cuts(queue, pass, where);
    done = merge_pieces(pass, from, to);
  }
  return done;
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::algorithms
