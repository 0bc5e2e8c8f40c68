// Stable sorts. Under std::less and std::greater, zeros of either sign are equal and NaNs go last.
#pragma once

#include <lambent/algorithms/copy.hpp>
#include <lambent/detail/algorithms/merge_sort.hpp>
#include <lambent/detail/algorithms/radix_sort.hpp>

#include <cstddef>
#include <cstdint>
#include <source_location>

namespace lambent {
namespace detail::algorithms {

// A processor moves the keys one by one.
constexpr effort effort_to_sort(std::int64_t count) { return {count, 600, 10}; }

inline namespace LAMBENT_LAUNCH_NAMESPACE {

// A sort has many passes, so anything but a buffer is copied into one first.
template <class Sequence, class T = value_of<Sequence>>
buffer<T> stage(const queue& queue, Sequence& items, std::int64_t count, std::source_location where) {
  static_assert(std::is_assignable_v<decltype(std::begin(items)[0]), const T&> &&
                    std::is_reference_v<decltype(std::begin(items)[0])>,
                "lambent: a sort needs elements that it can assign to");
  if constexpr (is_buffer<std::remove_cv_t<Sequence>>) {
    return items.subspan(0, static_cast<std::size_t>(count), where);
  } else {
    const buffer<T> staged = temporary<T>(queue, count, where);
    lambent::parallel_for(
        queue, count, [staged, from = elements_of(items)](std::int64_t i) { staged[i] = from[i]; }, where);
    return staged;
  }
}

template <class T, class Sequence>
event unstage(const queue& queue, const buffer<T>& staged, Sequence& items, const event& sorted,
              std::source_location where) {
  if constexpr (is_buffer<std::remove_cv_t<Sequence>>) {
    return sorted;
  } else {
    return lambent::copy(queue, staged, items, where);
  }
}

template <class Key, class Value, class Less>
event sort_rows(const queue& queue, const sort_table<Key, Value>& data, const Less& less, std::source_location where) {
  constexpr bool is_numeric = numeric_order<Less, Key>;
  constexpr tile_shape merging = tuning::merge_sort(larger(sizeof(Key), sizeof(Value)));
  [[maybe_unused]] const strategy best = machine_of(queue).best;
  if constexpr (is_numeric) {
    using order = key_order<Key, descending<Less, Key>>;
    if constexpr (has_tiles<Key, Value>) {
      constexpr std::size_t bytes = larger(sizeof(Key), sizeof(Value));
      if (best == strategy::warp_tiles) return radix_sort_tiles<tuning::radix_sort(bytes), order>(queue, data, where);
      if (best == strategy::tiles && has_warps(queue))
        return radix_sort_counted_tiles<tuning::portable_radix_sort(bytes), order>(queue, data, where);
      // Without sub-groups, ranking a tile's digits costs more than merging.
      if (best == strategy::tiles) return merge_sort_tiles<for_opencl, merging>(queue, data, order{}, where);
    }
    return radix_sort_blocks<order>(queue, data, where);
  } else {
    if constexpr (has_tiles<Key, Value>) {
      if (best != strategy::blocks) return merge_sort_tiles<for_gpus, merging>(queue, data, less, where);
    }
    return merge_sort_blocks(queue, data, less, where);
  }
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace detail::algorithms

inline namespace LAMBENT_LAUNCH_NAMESPACE {

template <detail::sequence Keys, class Less = std::less<>>
event sort(const queue& asked, Keys&& keys, const Less& less = {},
           std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  const std::int64_t count = count_of(keys);
  const queue queue = choose_queue(asked, effort_to_sort(count), {written_operand(keys, count, true)}, where);
  const sort_table<value_of<Keys>, no_value> table{stage(queue, keys, count, where), {}};
  const event sorted = run_anywhere(
      queue, [&](const lambent::queue& chosen) { return sort_rows(chosen, table, hold_order<Keys>(less), where); });
  return unstage(queue, table.keys, keys, sorted, where);
}

template <detail::sequence Keys, class Less = std::less<>>
event sort(Keys&& keys, const Less& less = {}, std::source_location where = std::source_location::current()) {
  return lambent::sort(default_queue(where), keys, less, where);
}

// Moves each value with its key. Values beyond the keys stay where they are.
template <detail::sequence Keys, detail::sequence Values, class Less = std::less<>>
event sort_by_key(const queue& asked, Keys&& keys, Values&& values, const Less& less = {},
                  std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  const std::int64_t count = count_of(keys);
  check_value_count(detail::length_of(values), detail::length_of(keys), where);
  check_overlap("sort_by_key", "keys and values", footprint_of(keys, count), footprint_of(values, count), sharing::none,
                where);
  const queue queue = choose_queue(asked, effort_to_sort(count),
                                   {written_operand(keys, count, true), written_operand(values, count, true)}, where);
  const sort_table<value_of<Keys>, value_of<Values>> table{stage(queue, keys, count, where),
                                                           stage(queue, values, count, where)};
  const event sorted = run_anywhere(
      queue, [&](const lambent::queue& chosen) { return sort_rows(chosen, table, hold_order<Keys>(less), where); });
  return unstage(queue, table.values, values, unstage(queue, table.keys, keys, sorted, where), where);
}

template <detail::sequence Keys, detail::sequence Values, class Less = std::less<>>
event sort_by_key(Keys&& keys, Values&& values, const Less& less = {},
                  std::source_location where = std::source_location::current()) {
  return lambent::sort_by_key(default_queue(where), keys, values, less, where);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent
