// Gives each tile or block its carry, the sum of all elements before it: what scans and copy_if have in common.
#pragma once

#include <lambent/detail/algorithms/reduce.hpp>
#include <lambent/detail/algorithms/tile.hpp>

#include <cstdint>

namespace lambent::detail::algorithms {

// A word that groups share. Its high half says what the low half means, so that reading it needs no fence.
inline std::uint64_t peek(const std::uint64_t& word) { return __atomic_load_n(&word, __ATOMIC_RELAXED); }
inline void post(std::uint64_t& word, std::uint64_t value) { __atomic_store_n(&word, value, __ATOMIC_RELAXED); }

// Merrill and Garland's decoupled look-back. A tile publishes its own sum at once, and its sum with the carry when it
// knows that. It finds the carry by adding up the tiles before it, as far back as one that has published the latter.
template <class T>
struct look_back {
  static constexpr int words_per_tile = (sizeof(T) + 3) / 4;
  enum state : std::uint32_t { unknown, own_sum, with_carry };

  // All lanes of one sub-group call this, and lane 0 gets the result. The last tile may have no `total`.
  template <class Op>
  running<T> exchange(const sub_group& lanes, std::int64_t tile, const running<T>& total, running<T> carry,
                      const Op& op) const {
    const bool publishes = lanes.lane() == 0 && total.has_value;
    if (tile > 0) {
      if (publishes) publish(tile, own_sum, *total);
      lambent_pause(tuning::look_back_delay);
      carry = gather(lanes, tile, op);
    }
    if (publishes) publish(tile, with_carry, carry.after(*total, op));
    return carry;
  }

  std::int64_t take_tile() const {
    return static_cast<std::int64_t>(__atomic_fetch_add(&words[words.size() - 1], 1, __ATOMIC_RELAXED));
  }

  buffer<std::uint64_t> words;  // at first zero; the last counts the tiles that have been taken

 private:
  void publish(std::int64_t tile, state meaning, const T& value) const {
    std::uint32_t halves[words_per_tile] = {};
    __builtin_memcpy(halves, static_cast<const void*>(&value), sizeof(T));
    LAMBENT_UNROLLED for (int k = 0; k < words_per_tile; ++k)
        post(words[tile * words_per_tile + k], std::uint64_t{meaning} << 32 | halves[k]);
  }

  // A value that is half replaced counts as unknown.
  std::uint32_t read(std::int64_t tile, T& value) const {
    std::uint32_t halves[words_per_tile], common = own_sum | with_carry;
    LAMBENT_UNROLLED for (int k = 0; k < words_per_tile; ++k) {
      const std::uint64_t word = peek(words[tile * words_per_tile + k]);
      halves[k] = static_cast<std::uint32_t>(word);
      common &= static_cast<std::uint32_t>(word >> 32);
    }
    __builtin_memcpy(static_cast<void*>(&value), halves, sizeof(T));
    return common;
  }

  template <class Op>
  running<T> gather(const sub_group& lanes, std::int64_t tile, const Op& op) const {
    const auto backwards = [&](const T& later, const T& earlier) { return op(earlier, later); };
    running<T> sum;
    for (std::int64_t nearest = tile - 1;; nearest -= tuning::warp) {
      registers<T, 1> x;
      std::uint32_t complete = 0;
      for (;; lambent_pause(tuning::look_back_pause)) {
        const std::uint32_t meaning = read(larger<std::int64_t>(nearest - lanes.lane(), 0), x[0]);
        complete = static_cast<std::uint32_t>(lanes.ballot(meaning == with_carry));
        if ((lanes.ballot(meaning == unknown) & (complete ^ (complete - 1))) == 0) break;
      }
      const int needed = complete != 0 ? __builtin_ctz(complete) + 1 : tuning::warp;
      const T window = fold_lanes<tuning::warp>(lanes, x[0], needed, backwards);
      if (lanes.lane() == 0) sum.append(window, backwards);
      if (complete != 0) return sum;
    }
  }
};

inline namespace LAMBENT_LAUNCH_NAMESPACE {

// These two call `work(tile, carry_for)` in each item. All items then call `carry_for(total)` once, with a function
// that gives their tile's sum, and get its carry. That call is also a barrier.

// In one pass. A group waits for the tiles before its own, so it takes the next tile that none has, in whatever order
// the groups start.
template <tile_shape Shape, class T, class Op, class Work>
event carry_by_look_back(const queue& queue, std::int64_t count, const running<T>& init, const Op& op, const Work& work,
                         std::source_location where) {
  using Carry = std::conditional_t<standard<Op, std::plus, T>, typename exact_carry<T>::type, T>;
  constexpr bool compensates = !std::is_same_v<Carry, T>;
  const std::int64_t tiles = pieces(count, Shape.size());
  const look_back<Carry> board{temporary<std::uint64_t>(queue, tiles * look_back<Carry>::words_per_tile + 1, where)};
  clear(queue, board.words, where);
  const auto kernel = [=](item<1, Shape.group_size> it) {
    lambent_keep_resident(Shape.resident);
    std::int64_t& taken = it.template local<std::int64_t>();
    running<T>& carry = it.template local<running<T>>();
    if (it.local_id() == 0) taken = board.take_tile();
    it.barrier();
    const std::int64_t own = taken;
    work(tile<Shape>(it, own * Shape.size(), count), [&](const auto& total) {
      if (it.local_id() < tuning::warp) {
        running<T> found;
        if constexpr (compensates) {
          found = running<T>(
              board.exchange(it.sub_group(), own, running<Carry>(total()), running<Carry>(init), std::plus<>{}));
        } else {
          found = board.exchange(it.sub_group(), own, total(), init, op);
        }
        if (it.local_id() == 0) carry = found;
      }
      it.barrier();
      return carry;
    });
  };
  return for_each_group<for_cuda, Shape.group_size>(queue, tiles, kernel, where);
}

// In two passes, the first of which reduces `summands`.
template <tile_shape Shape, class Source, class T, class Op, class Work>
event carry_from_sums(const queue& queue, const Source& summands, std::int64_t count, const running<T>& init,
                      const Op& op, const Work& work, std::source_location where) {
  constexpr tile_shape summing =
      commutes<Op, T> ? tile_shape{Shape.group_size, tuning::warp, Shape.per_item(), 1} : Shape;
  const partition<Shape.size()> parts(count, machine_of(queue).units * tuning::portable_scan_groups_per_unit);
  const buffer<T> sums = reduce_tiles<for_opencl, summing>(queue, summands, parts, init, op, where);
  const auto kernel = [=](item<1, Shape.group_size> it) {
    const std::int64_t part = it.group_id();
    running<T>& first_carry = it.template local<running<T>>();
    const running<T> earlier = fold_in_order<tuning::without_sub_groups(1)>(it, elements_of(sums), 0, part, op);
    if (it.local_id() == 0) first_carry = part == 0 ? init : earlier;
    it.barrier();
    // The part's own sum stays apart from the larger one before it, which would round it away.
    const running<T> of_earlier_parts = first_carry;
    running<T> carry = surely_rounds<T, Op> ? running<T>() : of_earlier_parts;
    LAMBENT_ROLLED for (std::int64_t first = parts.begin(part); first < parts.end(part); first += Shape.size()) {
      work(tile<Shape>(it, first, count), [&](const auto& total) {
        const running<T> before = !surely_rounds<T, Op> ? carry
                                  : carry.has_value     ? running<T>(of_earlier_parts.after(*carry, op))
                                                        : of_earlier_parts;
        if (const running<T> sum = total(); sum.has_value) carry.append(*sum, op);
        it.barrier();
        return before;
      });
    }
  };
  return for_each_group<for_opencl, Shape.group_size>(queue, parts.count(), kernel, where);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::algorithms
