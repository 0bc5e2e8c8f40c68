// The kernels of inclusive_scan and exclusive_scan. An element is read before its result is written, by the same item.
#pragma once

#include <lambent/detail/algorithms/carries.hpp>

namespace lambent::detail::algorithms {

enum class scan_kind { inclusive, exclusive };

// The sum of all that comes before each of an item's rows. All items of the group make one together.
template <class T, tile_shape Shape>
class row_sums {
 public:
  row_sums(const tile<Shape>& own, const team_totals<T, Shape.teams()>& totals, const auto& element, const auto& op,
           const auto& carry_for) {
    LAMBENT_UNROLLED for (int k = 0; k < Shape.per_item(); ++k) {
      T& sum = in_team_[k / Shape.width];
      sum = k % Shape.width == 0 || !own.has(k) ? element(k) : static_cast<T>(op(sum, element(k)));
    }
    const T span = own.scan_span(in_team_, [&](int row) { return own.has(row * Shape.width + Shape.width - 1); }, op);
    if (own.lane == 0) totals[own.team] = span;
    totals.share(own.it, own.count / Shape.span(), op);
    const running<T> of_teams = totals.first(own.has(0) ? own.team : 0, op);
    carry_ = carry_for([&] { return totals.first(own.is_full() ? Shape.teams() : 0, op); });
    if (of_teams.has_value) carry_.append(*of_teams, op);
  }

  running<T> before(const tile<Shape>& own, int row, const auto& op) const {
    running<T> sum = carry_;
    if ((row > 0 || own.lane > 0) && own.has(row * Shape.width)) sum.append(in_team_[row], op);
    return sum;
  }

 private:
  registers<T, Shape.rows> in_team_;
  running<T> carry_;
};

template <scan_kind Kind, class Source, class Out, class Op>
struct scan_work {
  using T = typename Source::value_type;

  template <tile_shape Shape>
  void operator()(const tile<Shape>& own, const auto& carry_for) const {
    const team_totals<T, Shape.teams()> totals(own.it);
    own.specialized([&](const tile<Shape>& same) { scan_tile(same, totals, carry_for); });
  }

  template <tile_shape Shape>
  void scan_tile(const tile<Shape>& own, const team_totals<T, Shape.teams()>& totals, const auto& carry_for) const {
    registers<T, Shape.per_item()> x;
    own.for_each([&](int k, std::int64_t i) { x[k] = source[i]; });

    const row_sums<T, Shape> rows(own, totals, [&](int k) -> const T& { return x[k]; }, op, carry_for);
    LAMBENT_UNROLLED for (int row = 0; row < Shape.rows; ++row) {
      const int first = row * Shape.width;
      running<T> sum = rows.before(own, row, op);
      LAMBENT_UNROLLED for (int k = first; k < first + Shape.width; ++k) {
        const T earlier = *sum;
        if (own.has(k)) sum.append(x[k], op);
        x[k] = Kind == scan_kind::inclusive ? *sum : earlier;
      }
    }
    own.for_each([&](int k, std::int64_t i) { out[i] = x[k]; });
  }

  // Each result is the sum before its run, and the run's own so far.
  void block(std::int64_t begin, std::int64_t end, const running<T>& carry) const
    requires surely_rounds<T, Op>
  {
    pairwise<T> runs;
    if (!carry.has_value) {
      // No result of the first run has anything before it.
      const std::int64_t stop = smaller(begin + tuning::serial_run, end);
      runs.append(run_from(begin, stop, carry), op);
      begin = stop;
    }
    LAMBENT_ROLLED for (; begin < end; begin += tuning::serial_run) {
      const T before = runs.empty() ? *carry : carry.after(runs.total(), op);
      T sum = source[begin];
      out[begin] = Kind == scan_kind::inclusive ? static_cast<T>(op(before, sum)) : before;
      std::int64_t i = begin + 1;
      const std::int64_t stop = smaller(begin + tuning::serial_run, end);
      // Taken in pairs, the elements wait for only half as many additions.
      for (; commutes<Op, T> && i + 1 < stop; i += 2) {
        const T first = source[i], second = source[i + 1], earlier = sum, between = static_cast<T>(op(earlier, first));
        sum = static_cast<T>(op(earlier, static_cast<T>(op(first, second))));
        out[i] = static_cast<T>(op(before, Kind == scan_kind::inclusive ? between : earlier));
        out[i + 1] = static_cast<T>(op(before, Kind == scan_kind::inclusive ? sum : between));
      }
      for (; i < stop; ++i) {
        const T earlier = sum;
        sum = static_cast<T>(op(earlier, T(source[i])));
        out[i] = static_cast<T>(op(before, Kind == scan_kind::inclusive ? sum : earlier));
      }
      runs.append(sum, op);
    }
  }

  void block(std::int64_t begin, std::int64_t end, const running<T>& carry) const { run_from(begin, end, carry); }

  // As a serial loop. Returns the sum.
  T run_from(std::int64_t begin, std::int64_t end, const running<T>& carry) const {
    T sum = carry.after(source[begin], op);
    out[begin] = Kind == scan_kind::inclusive ? sum : *carry;
    for (std::int64_t i = begin + 1; i < end; ++i) {
      const T earlier = sum;
      sum = static_cast<T>(op(earlier, T(source[i])));
      out[i] = Kind == scan_kind::inclusive ? sum : earlier;
    }
    return sum;
  }

  Source source;
  Out out;
  Op op;
};

inline namespace LAMBENT_LAUNCH_NAMESPACE {

// `work` is a scan_work, or does the same.
template <tile_shape WithWarps, class Source, class T, class Op, class Work>
event run_scan(const queue& queue, const Source& source, std::int64_t count, const running<T>& init, const Op& op,
               const Work& work, std::source_location where) {
  const machine device = machine_of(queue);
  if constexpr (has_tiles<T>) {
    if (device.best == strategy::warp_tiles) return carry_by_look_back<WithWarps>(queue, count, init, op, work, where);
    if (device.best == strategy::tiles)
      return carry_from_sums<tuning::portable_scan(sizeof(T))>(queue, source, count, init, op, work, where);
  }
  // The last block's sum is no one's carry.
  const auto parts = cut_into_blocks(device, count, device.units > 1 ? tuning::blocks_per_unit : 1);
  auto summed = parts;
  summed.total = parts.begin(larger<std::int64_t>(parts.count() - 1, 0));
  const buffer<T> sums = reduce_blocks<has_tiles<T>>(queue, source, summed, init, op, where);
  const auto kernel = [=](std::int64_t part) {
    work.block(parts.begin(part), parts.end(part),
               part == 0 ? init : running<T>(fold_briefly(elements_of(sums), 0, part, work.op)));
  };
  return for_each_block<has_tiles<T>>(queue, parts.count(), kernel, where);
}

template <scan_kind Kind, class Source, class Out, class T, class Op>
event scan(const queue& queue, const Source& source, const Out& out, std::int64_t count, const running<T>& init,
           const Op& op, std::source_location where) {
  return run_scan<tuning::warp_scan(sizeof(T), Source::bytes_in_memory)>(
      queue, source, count, init, op, scan_work<Kind, Source, Out, Op>{source, out, op}, where);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::algorithms
