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

template <class Keys>
struct runs_of {
  bool starts_at(std::int64_t i) const { return !(keys[i] == keys[i - (i != 0 ? 1 : 0)]) || i == 0; }

  Keys keys;
};

// `first` makes a run's first value into its start.
template <class T, class Keys, class Values, class First>
struct keyed_source {
  using value_type = keyed<T>;
  static constexpr std::size_t bytes_in_memory = larger(Keys::bytes_in_memory, Values::bytes_in_memory);
  static constexpr bool may_be_on_host = Keys::may_be_on_host || Values::may_be_on_host;

  keyed<T> operator[](std::int64_t i) const {
    keyed<T> own{static_cast<T>(values[i]), items.starts_at(i) ? 1U : 0U};
    if (own.starts != 0) own.value = first(own.value);
    return own;
  }

  runs_of<Keys> items;
  Values values;
  First first;
};

// An output that passes each result to store(index, result).
template <class Store>
struct storing {
  struct place {
    void operator=(const auto& result) const { items(index, result); }

    const Store& items;
    std::int64_t index;
  };

  place operator[](std::int64_t i) const { return {items, i}; }

  Store items;
};

inline namespace LAMBENT_LAUNCH_NAMESPACE {

template <scan_kind Kind, class T, class Keys, class Values, class First, class Op, class Store>
event scan_by_key(const queue& queue, const runs_of<Keys>& runs, const Values& values, std::int64_t count,
                  const First& first, const Op& op, const Store& store, std::source_location where) {
  return run_anywhere(queue, [&](const lambent::queue& chosen) {
    return scan<Kind>(chosen, keyed_source<T, Keys, Values, First>{runs, values, first}, storing<Store>{store}, count,
                      running<keyed<T>>(), restarting<T>(op), where);
  });
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::algorithms
