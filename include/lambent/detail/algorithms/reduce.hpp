// Reduces each part of a sequence to one value. The parts depend only on the length and the device, so results repeat.
#pragma once

#include <lambent/detail/algorithms/rounding.hpp>
#include <lambent/detail/algorithms/tile.hpp>
#include <lambent/error.hpp>

#include <bit>
#include <utility>
#include <vector>

namespace lambent::detail::algorithms {

template <class Source, class Op, class T = typename Source::value_type>
T fold_run(const Source& source, std::int64_t begin, std::int64_t end, const Op& op) {
  // From an identity, a whole run is whole vectors.
  T sum = [&]() -> T {
    if constexpr (commutes<Op, T>)
      return identity_of<T, Op>();
    else
      return source[begin++];
  }();
  for (std::int64_t i = begin; i < end; ++i) sum = combine_freely<T>(op, sum, source[i]);
  return sum;
}

template <class Source, class Op, class T = typename Source::value_type>
T fold_block(const Source& source, std::int64_t begin, std::int64_t end, std::int64_t run, const Op& op) {
  if constexpr (may_round<T, Op>) {
    pairwise<T> runs;
    LAMBENT_ROLLED for (; begin < end; begin += run)
        runs.append(fold_run(source, begin, smaller(begin + run, end), op), op);
    return runs.total();
  } else {
    return fold_run(source, begin, end, op);
  }
}

// Each lane of a vectorised loop has a sum of its own, so the run may be longer.
template <class Source, class Op, class T = typename Source::value_type>
std::int64_t choose_run(const machine& device) {
  if (!commutes<Op, T> || device.vector_bytes == 0) return tuning::serial_run;
  const auto full = static_cast<std::int64_t>(tuning::vectors_in_a_run * device.vector_bytes / sizeof(T));
  return requires(Source source) { std::data(source.items); } ? full : smaller(full, tuning::doubtful_vector_run);
}

// The result is item 0's. Each item folds one stretch of the block.
template <int Items, class Source, class Op, class T = typename Source::value_type>
running<T> fold_in_shares(const item<1, Items>& it, const Source& source, std::int64_t begin, std::int64_t end,
                          std::int64_t run, const Op& op) {
  auto& shares = it.template local<registers<T, Items>>();
  const std::int64_t length = pieces(end - begin, Items), first = begin + it.local_id() * length;
  if (first < end) shares[it.local_id()] = fold_block(source, first, smaller(first + length, end), run, op);
  it.barrier();
  running<T> sum;
  if (it.local_id() == 0) {
    LAMBENT_ROLLED for (int share = 0; begin + share * length < end; ++share) sum.append(shares[share], op);
  }
  return sum;
}

template <int Most, class Source>
auto element_after(const Source& source, std::int64_t first, int distance) -> typename Source::value_type {
  if constexpr (requires { source.after(first, distance, Most); })
    return source.after(first, distance, Most);
  else
    return source[first + distance];
}

// The result is item 0's. Each turn is a row of elements, one for each item, as in a plain range. The barriers order no
// data: on `cpu` they have a turn end before the next begins, so that the block is read once, from start to end.
template <int Items, class Source, class Op, class T = typename Source::value_type>
running<T> fold_in_turns(const item<1, Items>& it, const Source& source, std::int64_t begin, std::int64_t end,
                         const Op& op) {
  auto& sums = it.template local<registers<T, Items>>();
  const int id = it.local_id();
  sums[id] = identity_of<T, Op>();
  const auto take_turns = [&](std::int64_t first, std::int64_t limit) {
    LAMBENT_ROLLED for (; limit - first >= Items; first += Items) {
      it.barrier();
      sums[id] = static_cast<T>(op(sums[id], element_after<Items>(source, first, id)));
    }
    it.barrier();
    return first;
  };
  if constexpr (may_round<T, Op>) {
    // About as many runs as turns in each, which keeps rounding errors small.
    const std::int64_t balanced = std::int64_t{1} << std::bit_width(std::uint64_t(end - begin) / Items) / 2;
    T of_runs = identity_of<T, Op>();
    LAMBENT_ROLLED while (end - begin >= Items) {
      begin = take_turns(begin, smaller(begin + larger(balanced, tuning::serial_run) * Items, end));
      of_runs = static_cast<T>(op(of_runs, std::exchange(sums[id], identity_of<T, Op>())));
    }
    sums[id] = of_runs;
  } else {
    begin = take_turns(begin, end);
  }
  if (id < end - begin) sums[id] = static_cast<T>(op(sums[id], element_after<Items>(source, begin, id)));
  it.barrier();
  constexpr int last_sums = 8;
  if (id < last_sums) {
    LAMBENT_UNROLLED for (int other = last_sums; other < Items; other += last_sums) sums[id] =
        static_cast<T>(op(sums[id], sums[id + other]));
  }
  it.barrier();
  running<T> sum;
  for (int k = 0; id == 0 && k < last_sums; ++k) sum.append(sums[k], op);
  return sum;
}

// The result is item 0's. Here the items meet only once, and need no sub-groups.
template <tile_shape Shape, class Source, class Op, class T = typename Source::value_type>
running<T> fold_in_any_order(const item<1, Shape.group_size>& it, const Source& source, std::int64_t begin,
                             std::int64_t end, const Op& op) {
  T sum = identity_of<T, Op>();
  LAMBENT_ROLLED for (; end - begin >= Shape.size(); begin += Shape.size()) {
    // Each tile has a sum of its own, which keeps rounding errors small.
    T of_tile = identity_of<T, Op>();
    tile<Shape>(it, begin, begin + Shape.size()).for_each([&](int, std::int64_t i) {
      of_tile = static_cast<T>(op(of_tile, source[i]));
    });
    sum = static_cast<T>(op(sum, of_tile));
  }
  for (std::int64_t i = begin + it.local_id(); i < end; i += Shape.group_size) sum = static_cast<T>(op(sum, source[i]));
  const team_totals<T, Shape.group_size> totals(it);
  totals[it.local_id()] = sum;
  totals.share(it, Shape.group_size, op);
  return totals.first(it.local_id() == 0 ? Shape.group_size : 0, op);
}

// The result is item 0's.
template <tile_shape Shape, class Source, class Op, class T = typename Source::value_type>
running<T> fold_in_order(const item<1, Shape.group_size>& it, const Source& source, std::int64_t begin,
                         std::int64_t end, const Op& op) {
  const team_totals<T, Shape.teams()> totals(it);
  running<T> sum;
  LAMBENT_ROLLED for (; begin < end; begin += Shape.size()) {
    const tile<Shape> own(it, begin, end);
    registers<T, Shape.rows> sums;
    own.fold_rows(source, sums, op);
    LAMBENT_UNROLLED for (int row = 0; row < Shape.rows; ++row) {
      const T x = fold_lanes<Shape.lanes>(it.sub_group(), sums[row], own.lanes_in(row), op);
      if (own.lane == 0 && own.lanes_in(row) > 0) sums[0] = row == 0 ? x : static_cast<T>(op(sums[0], x));
    }
    it.barrier();
    if (own.lane == 0) totals[own.team] = sums[0];
    const int teams = (own.count + Shape.span() - 1) / Shape.span();
    totals.share(it, teams, op);
    if (it.local_id() == 0) sum.append(*totals.first(teams, op), op);
  }
  return sum;
}

inline namespace LAMBENT_LAUNCH_NAMESPACE {

// These two give the sum of each part. That of the first starts from `init`, if it has a value.
template <std::uint32_t Targets, tile_shape Shape, std::int64_t Granule, class Source, class Op, class T>
buffer<T> reduce_tiles(const queue& queue, const Source& source, const partition<Granule>& parts,
                       const running<T>& init, const Op& op, std::source_location where) {
  const buffer<T> sums = temporary<T>(queue, parts.count(), where);
  const auto kernel = [=](item<1, Shape.group_size> it) {
    const std::int64_t part = it.group_id();
    running<T> sum;
    if constexpr (commutes<Op, T>) {
      sum = fold_in_any_order<Shape>(it, source, parts.begin(part), parts.end(part), op);
    } else {
      sum = fold_in_order<Shape>(it, source, parts.begin(part), parts.end(part), op);
    }
    if (it.local_id() == 0) sums[part] = part == 0 ? init.after(*sum, op) : *sum;
  };
  for_each_group<Targets, Shape.group_size>(queue, parts.count(), kernel, where);
  return sums;
}

template <bool HasTiles, std::int64_t Granule, class Source, class Op, class T>
buffer<T> reduce_blocks(const queue& queue, const Source& source, const partition<Granule>& parts,
                        const running<T>& init, const Op& op, std::source_location where) {
  const buffer<T> sums = temporary<T>(queue, parts.count(), where);
  const std::int64_t run = choose_run<Source, Op>(machine_of(queue));
  if constexpr (shares_blocks<Source>) {
    constexpr int items = commutes<Op, T> ? tuning::items_in_turn : tuning::items_in_block;
    const auto in_shares = [=](item<1, items> it) {
      const std::int64_t part = it.group_id();
      running<T> sum;
      if constexpr (commutes<Op, T>) {
        sum = fold_in_turns(it, source, parts.begin(part), parts.end(part), op);
      } else {
        sum = fold_in_shares(it, source, parts.begin(part), parts.end(part), run, op);
      }
      if (it.local_id() == 0) sums[part] = part == 0 ? init.after(*sum, op) : *sum;
    };
    if (queue.device().backend() == backend::cpu) {
      for_each_group<for_cpu, items>(queue, parts.count(), in_shares, where);
      return sums;
    }
  }
  const auto kernel = [=](std::int64_t part) {
    const T sum = fold_block(source, parts.begin(part), parts.end(part), run, op);
    sums[part] = part == 0 ? init.after(sum, op) : sum;
  };
  for_each_block<HasTiles, !shares_blocks<Source>>(queue, parts.count(), kernel, where);
  return sums;
}

// With `to_one`, there is a single part.
template <class Source, class Op, class T>
buffer<T> reduce_parts(const queue& queue, const Source& source, std::int64_t count, bool to_one,
                       const running<T>& init, const Op& op, std::source_location where) {
  const machine device = machine_of(queue);
  if constexpr (has_tiles<T>) {
    const auto in_tiles = [&]<std::uint32_t Targets, tile_shape Shape>() {
      const partition<Shape.size()> parts(count, to_one ? 1 : device.units * tuning::reduce_groups_per_unit);
      return reduce_tiles<Targets, Shape>(queue, source, parts, init, op, where);
    };
    if constexpr (commutes<Op, T>) {
      if (device.best == strategy::warp_tiles)
        return in_tiles.template operator()<for_cuda, tuning::unordered_reduce(Source::bytes_in_memory)>();
      if (device.best == strategy::tiles)
        return in_tiles.template operator()<for_opencl, tuning::portable_unordered_reduce(Source::bytes_in_memory)>();
    } else {
      if (device.best == strategy::warp_tiles)
        return in_tiles.template operator()<for_cuda, tuning::warp_reduce(sizeof(T), Source::bytes_in_memory)>();
      if (device.best == strategy::tiles)
        return in_tiles.template operator()<for_opencl, tuning::portable_scan(Source::bytes_in_memory)>();
    }
  }
  return reduce_blocks<has_tiles<T>>(
      queue, source, cut_into_blocks(device, count, to_one ? 0 : tuning::blocks_per_unit), init, op, where);
}

// There must be an element. The buffer has one.
template <class Source, class Op, class T>
buffer<T> reduce_to_buffer(const queue& queue, const Source& source, std::int64_t count, const running<T>& init,
                           const Op& op, std::source_location where) {
  return run_anywhere(queue, [&](const lambent::queue& chosen) {
    buffer<T> parts = reduce_parts(chosen, source, count, /*to_one=*/false, init, op, where);
    if (parts.size() == 1) return parts;
    return reduce_parts(chosen, elements_of(parts), count_of(parts), /*to_one=*/true, running<T>(), op, where);
  });
}

// A body for a plain range, whose item sums `length` elements from the start of its block.
template <class Source, class Op, class T>
auto block_summer(std::vector<registers<T, 1>>& sums, const Source& source, std::int64_t first_part,
                  std::int64_t length, const Op& op) {
  return [&sums, source, first_part, length, op](std::int64_t index) {
    lambent_compile_only(for_gpus);
    // The loop counts from 0, so that the footprint of one block does not depend on the others.
    const std::int64_t part = first_part + index, first = part * tuning::streamed_block;
    running<T> runs;
    T sum = source[first];
    LAMBENT_ROLLED for (std::int64_t i = 1; i < length; ++i) {
      const T next = source[first + i];
      const bool starts_run = may_round<T, Op> && i % tuning::serial_run == 0;
      if (starts_run) runs.append(sum, op);
      sum = starts_run ? next : static_cast<T>(op(sum, next));
    }
    sums[part][0] = runs.after(sum, op);
  };
}

// That body also tells the runtime all that a reduction reaches and computes, the user's functions included.
template <class T, class Source, class Op>
queue choose_queue_to_reduce(const queue& asked, const Source& source, std::int64_t count, const Op& op,
                             std::source_location where) {
  std::vector<registers<T, 1>> sums(1);
  const auto body = block_summer(sums, source, 0, count, op);
  const extent one{1, /*is_unsigned=*/false};
  const kernel_descriptor* descriptor = descriptor_for_range<decltype(body), std::int64_t>();
  return choose_queue(asked, {descriptor, &body, nullptr, &one, nullptr, 1, where}, count);
}

// For host arrays that do not fit the device. Over a plain range, the runtime streams them through it.
template <class Source, class Op, class T>
T reduce_streamed(const queue& queue, const Source& source, std::int64_t count, const running<T>& init, const Op& op,
                  std::source_location where) {
  constexpr std::int64_t block = tuning::streamed_block;
  std::vector<registers<T, 1>> sums(static_cast<std::size_t>(pieces(count, block)));
  // The short last block has its own launch, so that footprints are exact and checked mode can prove them in bounds.
  const auto sum_blocks = [&](std::int64_t first_part, std::int64_t parts, std::int64_t length) {
    const auto body = block_summer(sums, source, first_part, length, op);
    lambent::parallel_for(queue, parts, body, where);
  };
  sum_blocks(0, count / block, block);
  if (count % block != 0) sum_blocks(count / block, 1, count % block);
  // In pairs, which keeps rounding errors small.
  for (std::size_t step = 1; step < sums.size(); step *= 2) {
    for (std::size_t i = 0; i + step < sums.size(); i += 2 * step)
      sums[i][0] = static_cast<T>(op(sums[i][0], sums[i + step][0]));
  }
  return init.after(sums[0][0], op);
}

// There must be an element.
template <class Source, class Op, class T>
T reduce_all(const queue& asked, const Source& source, std::int64_t count, const running<T>& init, const Op& op,
             std::source_location where) {
  queue queue = asked;  // NOLINT(performance-unnecessary-copy-initialization): some sources assign to it
  if constexpr (Source::may_be_on_host) {
    if (chooses_device(asked)) queue = choose_queue_to_reduce<T>(asked, source, count, op, where);
  }
  buffer<T> sums;
#ifdef __cpp_exceptions
  try {
#endif
    sums = reduce_to_buffer(queue, source, count, init, op, where);
#ifdef __cpp_exceptions
  } catch (const out_of_memory&) {
    if constexpr (Source::may_be_on_host) {
      const backend kind = queue.device().backend();
      if (kind == backend::cuda || kind == backend::opencl)
        return reduce_streamed(queue, source, count, init, op, where);
    }
    throw;
  }
#endif
  return sums.read(where)[0];
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::algorithms
