// Sums that start again at each run of equal keys, or at each segment. An operator need only be associative.
#pragma once

#include <lambent/detail/algorithms/by_key.hpp>
#include <lambent/detail/algorithms/segments.hpp>
#include <lambent/detail/algorithms/sum_types.hpp>

namespace lambent {
namespace detail::algorithms {

// Returns the queue that they should run on.
template <class Keys, class Values, class Out>
queue check_by_key(const char* algorithm, const queue& asked, Keys& keys, Values& values, Out& out, sharing with_values,
                   std::source_location where) {
  const std::int64_t count = count_of(keys), room = smaller(count_of(out), count);
  check_keys(algorithm, length_of(keys), length_of(values), where);
  check_overlap(algorithm, "keys and output", footprint_of(keys, count), footprint_of(out, room), sharing::none, where);
  check_overlap(algorithm, "values and output", footprint_of(values, count), footprint_of(out, room), with_values,
                where);
  return choose_queue(asked, {count, 16, 2}, {read_operand(keys), read_operand(values), written_operand(out, room)},
                      where);
}

}  // namespace detail::algorithms

inline namespace LAMBENT_LAUNCH_NAMESPACE {

// Writes the first key and the sum of each run, and returns the number of runs. The outputs need room only for those.
template <detail::sequence Keys, detail::sequence Values, detail::sequence UniqueKeys, detail::sequence Sums,
          class Op = std::plus<>>
std::size_t reduce_by_key(const queue& asked, Keys&& keys, Values&& values, UniqueKeys&& unique_keys, Sums&& sums,
                          const Op& op = {}, std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  using Sum = widened<result_of<value_of<Values>, value_of<Sums>, Op>>;
  const std::int64_t count = count_of(keys), room = smaller(smaller(count_of(unique_keys), count_of(sums)), count);
  const queue queue = check_by_key("reduce_by_key", asked, keys, values, sums, sharing::none, where);
  for (const footprint& other : {footprint_of(keys, count), footprint_of(values, count), footprint_of(sums, room)})
    check_overlap("reduce_by_key", "unique keys and another operand", other, footprint_of(unique_keys, room),
                  sharing::none, where);
  if (count == 0) return 0;
  const buffer<std::uint32_t> found = temporary<std::uint32_t>(queue, 1, where);
  // A run's sum is known where the next one starts.
  const auto store = [=, from = elements_of(keys), unique = elements_of(unique_keys), out = elements_of(sums)](
                         std::int64_t i, const keyed<Sum>& before, const keyed<Sum>& through) {
    const std::uint32_t run = through.starts - 1;
    if (before.starts != through.starts) {
      if (run < room) unique[run] = from[i];
      if (run - 1 < room) out[run - 1] = static_cast<value_of<Sums>>(before.value);
    }
    if (i != count - 1) return;
    found[0] = through.starts;
    if (run < room) out[run] = static_cast<value_of<Sums>>(through.value);
  };
  scan_by_key<Sum, /*StoresEverySum=*/false>(queue, elements_of(keys), elements_of(values), count, unchanged{},
                                             hold_operator<Sum>(op), store, where);
  const std::size_t total = found.read(where)[0];
  detail::check_output_length("reduce_by_key", smaller(detail::length_of(unique_keys), detail::length_of(sums)), total,
                              where);
  return total;
}

template <detail::sequence Keys, detail::sequence Values, detail::sequence UniqueKeys, detail::sequence Sums,
          class Op = std::plus<>>
std::size_t reduce_by_key(Keys&& keys, Values&& values, UniqueKeys&& unique_keys, Sums&& sums, const Op& op = {},
                          std::source_location where = std::source_location::current()) {
  return lambent::reduce_by_key(default_queue(where), keys, values, unique_keys, sums, op, where);
}

// In these two, the output may be the values.
template <detail::sequence Keys, detail::sequence Values, detail::sequence Out, class Op = std::plus<>>
event inclusive_scan_by_key(const queue& asked, Keys&& keys, Values&& values, Out&& out, const Op& op = {},
                            std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  using Sum = widened<result_of<value_of<Values>, value_of<Out>, Op>>;
  detail::check_output_length("inclusive_scan_by_key", detail::length_of(out), detail::length_of(keys), where);
  const queue queue = check_by_key("inclusive_scan_by_key", asked, keys, values, out, sharing::same_elements, where);
  const auto store = [to = elements_of(out)](std::int64_t i, const keyed<Sum>&, const keyed<Sum>& through) {
    to[i] = static_cast<value_of<Out>>(through.value);
  };
  return scan_by_key<Sum>(queue, elements_of(keys), elements_of(values), count_of(keys), unchanged{},
                          hold_operator<Sum>(op), store, where);
}

template <detail::sequence Keys, detail::sequence Values, detail::sequence Out, class Op = std::plus<>>
event inclusive_scan_by_key(Keys&& keys, Values&& values, Out&& out, const Op& op = {},
                            std::source_location where = std::source_location::current()) {
  return lambent::inclusive_scan_by_key(default_queue(where), keys, values, out, op, where);
}

template <detail::sequence Keys, detail::sequence Values, detail::sequence Out, class T, class Op = std::plus<>>
event exclusive_scan_by_key(const queue& asked, Keys&& keys, Values&& values, Out&& out, T init, const Op& op = {},
                            std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  using Sum = widened<result_of<T, common_or_first<value_of<Values>, value_of<Out>>, Op>>;
  detail::check_output_length("exclusive_scan_by_key", detail::length_of(out), detail::length_of(keys), where);
  const queue queue = check_by_key("exclusive_scan_by_key", asked, keys, values, out, sharing::same_elements, where);
  const auto start = static_cast<Sum>(init);
  const auto first = [start, op = hold_operator<Sum>(op)](const Sum& value) {
    return static_cast<Sum>(op(start, value));
  };
  const auto store = [start, to = elements_of(out)](std::int64_t i, const keyed<Sum>& before,
                                                    const keyed<Sum>& through) {
    to[i] = static_cast<value_of<Out>>(pick(before.starts != through.starts, start, before.value));
  };
  return scan_by_key<Sum>(queue, elements_of(keys), elements_of(values), count_of(keys), first, hold_operator<Sum>(op),
                          store, where);
}

template <detail::sequence Keys, detail::sequence Values, detail::sequence Out, class T, class Op = std::plus<>>
event exclusive_scan_by_key(Keys&& keys, Values&& values, Out&& out, T init, const Op& op = {},
                            std::source_location where = std::source_location::current()) {
  return lambent::exclusive_scan_by_key(default_queue(where), keys, values, out, init, op, where);
}

// sums[k] combines `init` with the values from offsets[k] up to offsets[k + 1].
template <detail::sequence Values, detail::sequence Offsets, detail::sequence Sums, class T, class Op = std::plus<>>
event segmented_reduce(const queue& asked, Values&& values, Offsets&& offsets, Sums&& sums, T init, const Op& op = {},
                       std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  static_assert(detail::integer<value_of<Offsets>>, "lambent::segmented_reduce: the offsets must be integers");
  using Sum = widened<result_of<T, common_or_first<value_of<Values>, value_of<Sums>>, Op>>;
  const std::int64_t count = count_of(values), segments = larger<std::int64_t>(count_of(offsets) - 1, 0);
  detail::check_output_length("segmented_reduce", detail::length_of(sums), static_cast<std::size_t>(segments), where);
  for (const footprint& input : {footprint_of(values, count), footprint_of(offsets, count_of(offsets))})
    check_overlap("segmented_reduce", "input and output", input, footprint_of(sums, segments), sharing::none, where);
  const queue queue =
      choose_queue(asked, {count + segments, 4, 1},
                   {read_operand(values), read_operand(offsets), written_operand(sums, segments)}, where);
  const auto source = convert_to<Sum>(elements_of(values));
  const segment_work<std::remove_const_t<decltype(source)>, decltype(elements_of(offsets)), decltype(elements_of(sums)),
                     decltype(hold_operator<Sum>(op))>
      work{source, elements_of(offsets), elements_of(sums), hold_operator<Sum>(op), static_cast<Sum>(init), count};
  return run_anywhere(queue,
                      [&](const lambent::queue& chosen) { return reduce_segments(chosen, work, segments, where); });
}

template <detail::sequence Values, detail::sequence Offsets, detail::sequence Sums, class T, class Op = std::plus<>>
event segmented_reduce(Values&& values, Offsets&& offsets, Sums&& sums, T init, const Op& op = {},
                       std::source_location where = std::source_location::current()) {
  return lambent::segmented_reduce(default_queue(where), values, offsets, sums, init, op, where);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent
