// The kernels of copy_if: a scan of the predicate gives each kept element its place.
#pragma once

#include <lambent/detail/algorithms/carries.hpp>

namespace lambent::detail::algorithms {

// 1 for each element that `predicate` accepts.
template <class Source, class Predicate>
auto ones_where(const Source& source, const Predicate& predicate) {
  return map_to<std::int64_t>(map_to<bool>(source, predicate), unchanged{});
}

// Elements that the output has no room for are counted, and not written.
template <class Source, class Out, class Predicate>
struct select_work {
  using T = typename Source::value_type;

  template <tile_shape Shape>
  void operator()(const tile<Shape>& own, const auto& carry_for) const {
    static_assert(Shape.per_item() <= 32);
    const team_totals<int, Shape.teams()> totals(own.it);
    auto& staged = own.it.template local<T[Shape.size()]>();
    registers<T, Shape.per_item()> x;
    own.for_each([&](int k, std::int64_t i) { x[k] = source[i]; });

    std::uint32_t chosen = 0;
    LAMBENT_UNROLLED for (int k = 0; k < Shape.per_item(); ++k) if (own.has(k) && predicate(x[k])) chosen |=
        std::uint32_t{1} << k;
    registers<int, Shape.rows> places;
    LAMBENT_UNROLLED for (int row = 0; row < Shape.rows; ++row) places[row] =
        __builtin_popcount(chosen & (~std::uint32_t{0} >> (32 - Shape.width) << row * Shape.width));
    const int span = own.scan_span(places, [](int) { return true; }, std::plus<>{});
    if (own.lane == 0) {
      totals[own.team] = span;
      places[0] = 0;
    }
    totals.share(own.it, Shape.teams(), std::plus<>{});

    // Gathered in local memory, the elements leave in whole cache lines.
    const int earlier = *totals.first(own.team, std::plus<>{}), total = *totals.first(Shape.teams(), std::plus<>{});
    LAMBENT_UNROLLED for (int k = 0; k < Shape.per_item(); ++k) if ((chosen >> k & 1) != 0)
        staged[earlier + places[k / Shape.width]++] = x[k];
    const std::int64_t first = *carry_for([&] { return running<std::int64_t>(total); });
    const int fitting = static_cast<int>(larger<std::int64_t>(smaller<std::int64_t>(capacity - first, total), 0));
    for (int i = own.it.local_id(); i < fitting; i += Shape.group_size) out[first + i] = staged[i];
    if (own.it.local_id() == 0 && own.index_of(0) + own.count == count) kept[0] = first + total;
  }

  // Every element is stored, and a rejected one is then overwritten, so that there is no branch to mispredict.
  void block(std::int64_t begin, std::int64_t end, std::int64_t place, std::int64_t total,
             const buffer<std::uint8_t>& answers) const {
    if (end == count) kept[0] = place + total;
    const std::int64_t stop = smaller(place + total, capacity);
    for (std::int64_t i = begin; i < end && place < stop; ++i) {
      const T x = source[i];
      const bool is_chosen = answers[i] != 0;
      if (is_chosen || is_cheap_to_store) out[place] = x;
      place += is_chosen ? 1 : 0;
    }
  }

  static constexpr bool is_cheap_to_store = sizeof(T) <= 16 && std::is_same_v<T, typename Out::value_type>;

  Source source;
  Out out;
  Predicate predicate;
  std::int64_t count, capacity;
  buffer<std::int64_t> kept;
};

inline namespace LAMBENT_LAUNCH_NAMESPACE {

template <class Work>
void launch_select(const queue& queue, const Work& work, std::source_location where) {
  using T = typename Work::T;
  const machine device = machine_of(queue);
  const auto ones = ones_where(work.source, work.predicate);
  const running<std::int64_t> none(0);
  if constexpr (has_tiles<T>) {
    constexpr tile_shape with_warps = tuning::warp_select(sizeof(T), ones.bytes_in_memory);
    if (device.best == strategy::warp_tiles) {
      carry_by_look_back<with_warps>(queue, work.count, none, std::plus<>{}, work, where);
      return;
    }
    if (device.best == strategy::tiles) {
      carry_from_sums<tuning::portable_scan(sizeof(T))>(queue, ones, work.count, none, std::plus<>{}, work, where);
      return;
    }
  }
  // The predicate is asked once. Vector and scalar maths may differ in the last bit, and so could two answers.
  const buffer<std::uint8_t> answers = temporary<std::uint8_t>(queue, work.count, where);
  const auto ask = [=](std::int64_t i) {
    lambent_compile_only(has_tiles<T> ? for_cpu | for_opencl : for_all);
    answers[i] = static_cast<std::uint8_t>(ones[i]);
  };
  lambent::parallel_for(queue, work.count, ask, where);
  const auto parts = cut_into_blocks(device, work.count);
  const buffer<std::int64_t> sums = reduce_blocks<has_tiles<T>>(
      queue, map_to<std::int64_t>(elements_of(answers), unchanged{}), parts, none, std::plus<>{}, where);
  const auto kernel = [=](std::int64_t part) {
    std::int64_t place = 0;
    LAMBENT_ROLLED for (std::int64_t earlier = 0; earlier < part; ++earlier) place += sums[earlier];
    work.block(parts.begin(part), parts.end(part), place, sums[part], answers);
  };
  for_each_block<has_tiles<T>>(queue, parts.count(), kernel, where);
}

// Returns how many elements the predicate accepts.
template <class Source, class Out, class Predicate>
std::int64_t compact(const queue& queue, const Source& source, std::int64_t count, const Out& out,
                     std::int64_t capacity, const Predicate& predicate, std::source_location where) {
  if (count == 0) return 0;
  const buffer<std::int64_t> kept = temporary<std::int64_t>(queue, 1, where);
  launch_select(queue, select_work<Source, Out, Predicate>{source, out, predicate, count, capacity, kept}, where);
  return kept.read(where)[0];
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::algorithms
