// The algorithms by key are scans, of values that carry the number of runs that start among them.
#pragma once

#include <lambent/detail/algorithms/scan.hpp>

namespace lambent::detail::algorithms {

template <class T>
struct keyed {
  template <class Other>
  explicit operator keyed<Other>() const {
    return {static_cast<Other>(value), starts};
  }

  keyed followed_by(const keyed& later, const auto& op) const {
    keyed both{later.value, starts + later.starts};
    if (later.starts == 0) both.value = static_cast<T>(op(value, later.value));
    return both;
  }
  friend keyed operator+(const keyed& earlier, const keyed& later) { return earlier.followed_by(later, std::plus<>{}); }

  T value;  // since the last start
  std::uint32_t starts;
};

template <class T>
struct exact_carry<keyed<T>> {
  using type = keyed<typename exact_carry<T>::type>;
};

template <class Op, bool IsExact>
struct within_runs {
  template <class T>
  keyed<T> operator()(const keyed<T>& earlier, const keyed<T>& later) const {
    return earlier.followed_by(later, op);
  }

  Op op;
};

template <class Op>
inline constexpr bool is_exact<within_runs<Op, true>> = true;

// A scan takes special care of a plain sum that may round.
template <class T, class Op>
auto restarting(const Op& op) {
  if constexpr (std::is_floating_point_v<T> && standard<Op, std::plus, T>) {
    return std::plus<>{};
  } else {
    return within_runs<Op, !may_round<T, Op>>{op};
  }
}

// `first` makes a run's first value into its start.
template <class T, class Keys, class Values, class First>
struct keyed_source {
  using value_type = keyed<T>;
  static constexpr std::size_t bytes_in_memory = larger(Keys::bytes_in_memory, Values::bytes_in_memory);
  static constexpr bool may_be_on_host = Keys::may_be_on_host || Values::may_be_on_host;

  // Where the index is known not to be 0, neighbours share the loads of their keys.
  keyed<T> at(std::int64_t i, bool may_be_first) const {
    const bool is_first = may_be_first && i == 0;
    keyed<T> own{static_cast<T>(values[i]), !(keys[i] == keys[is_first ? i : i - 1]) || is_first ? 1U : 0U};
    if (own.starts != 0) own.value = first(own.value);
    return own;
  }
  keyed<T> operator[](std::int64_t i) const { return at(i, /*may_be_first=*/true); }

  Keys keys;
  Values values;
  First first;
};

// Calls store(index, before, through) with the sums up to and including each element. The first has nothing before it.
template <class Source, class Op, class Store>
struct keyed_work {
  using Sum = typename Source::value_type;
  using T = decltype(Sum::value);

  template <tile_shape Shape>
  void operator()(const tile<Shape>& own, const auto& carry_for) const {
    const team_totals<Sum, Shape.teams()> totals(own.it);
    own.specialized([&](const tile<Shape>& same) { scan_tile(same, totals, carry_for); });
  }

  // The starts are bits of one word, which leaves the registers to the values.
  template <tile_shape Shape>
  void scan_tile(const tile<Shape>& own, const team_totals<Sum, Shape.teams()>& totals, const auto& carry_for) const {
    static_assert(Shape.per_item() <= 32);
    registers<T, Shape.per_item()> x;
    std::uint32_t starts = 0;
    own.for_each([&](int k, std::int64_t i) {
      const Sum one = source.at(i, k % Shape.width == 0);
      x[k] = one.value;
      starts |= one.starts << k;
    });
    const auto element = [&](int k) { return Sum{x[k], starts >> k & 1}; };
    const row_sums<Sum, Shape> rows(own, totals, element, op, carry_for);
    LAMBENT_UNROLLED for (int row = 0; row < Shape.rows; ++row) {
      running<Sum> sum = rows.before(own, row, op);
      LAMBENT_UNROLLED for (int k = row * Shape.width; k < (row + 1) * Shape.width; ++k) {
        if (!own.has(k)) continue;
        const Sum earlier = *sum;
        sum.append(element(k), op);
        store(own.index_of(k), earlier, *sum);
      }
    }
  }

  struct output {
    struct place {
      void operator=(const Sum& before) const { items.store(index, before, items.op(before, items.source[index])); }

      const keyed_work& items;
      std::int64_t index;
    };

    place operator[](std::int64_t i) const { return {items, i}; }

    const keyed_work& items;
  };

  void block(std::int64_t begin, std::int64_t end, const running<Sum>& carry) const {
    scan_work<scan_kind::exclusive, Source, output, Op>{source, {*this}, op}.block(begin, end, carry);
  }

  Source source;
  Op op;
  Store store;
};

inline namespace LAMBENT_LAUNCH_NAMESPACE {

template <class T, bool StoresEverySum = true, class Keys, class Values, class First, class Op, class Store>
event scan_by_key(const queue& queue, const Keys& keys, const Values& values, std::int64_t count, const First& first,
                  const Op& op, const Store& store, std::source_location where) {
  using Source = keyed_source<T, Keys, Values, First>;
  const keyed_work<Source, decltype(restarting<T>(op)), Store> work{{keys, values, first}, restarting<T>(op), store};
  return run_anywhere(queue, [&](const lambent::queue& chosen) {
    return run_scan<tuning::warp_scan_by_key(sizeof(T), Source::bytes_in_memory, StoresEverySum)>(
        chosen, work.source, count, running<keyed<T>>(), work.op, work, where);
  });
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::algorithms
