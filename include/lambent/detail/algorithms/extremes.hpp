// min_element and max_element, as reductions in which the later of two candidates wins only if it is better.
#pragma once

#include <lambent/detail/algorithms/key_order.hpp>
#include <lambent/detail/algorithms/reduce.hpp>

namespace lambent::detail::algorithms {

enum class extreme { smallest, largest };

template <class T>
struct candidate {
  T value;
  std::int64_t index;
};

// A small element travels with its index. Any other is read again for each comparison.
template <class T>
concept travels = sizeof(T) <= 32 && std::is_trivially_destructible_v<T> && std::is_copy_assignable_v<T>;

template <class Source, class T = typename Source::value_type>
struct candidates {
  using value_type = std::conditional_t<travels<T>, candidate<T>, std::int64_t>;
  static constexpr std::size_t bytes_in_memory = Source::bytes_in_memory;
  static constexpr bool may_be_on_host = Source::may_be_on_host;

  value_type operator[](std::int64_t index) const {
    if constexpr (travels<T>) {
      return {source[index], index};
    } else {
      return index;
    }
  }

  Source source;
};

template <class Better>
struct better_candidate {
  static constexpr bool only_chooses = true;

  template <class T>
  candidate<T> operator()(const candidate<T>& a, const candidate<T>& b) const {
    return pick(static_cast<bool>(better(b.value, a.value)), b, a);
  }

  Better better;
};

template <extreme Wanted, class T, class Less>
auto better_under(const Less& less) {
  if constexpr (numeric_order<Less, T>) {
    return key_order<T, descending<Less, T> == (Wanted == extreme::smallest)>{};
  } else if constexpr (Wanted == extreme::smallest) {
    return less;
  } else {
    return [less](const T& a, const T& b) { return less(b, a); };
  }
}

inline namespace LAMBENT_LAUNCH_NAMESPACE {

template <extreme Wanted, class Source, class Less>
std::size_t find_extreme(const queue& queue, const Source& source, std::int64_t count, const Less& less,
                         std::source_location where) {
  using T = typename Source::value_type;
  if (count == 0) return 0;
  const auto better = better_under<Wanted, T>(less);
  const auto reduce_with = [&](const auto& op) {
    return reduce_all(queue, candidates<Source>{source}, count, running<typename candidates<Source>::value_type>(), op,
                      where);
  };
  if constexpr (travels<T>) {
    return static_cast<std::size_t>(reduce_with(better_candidate<decltype(better)>{better}).index);
  } else {
    return static_cast<std::size_t>(
        reduce_with([source, better](std::int64_t a, std::int64_t b) { return better(source[b], source[a]) ? b : a; }));
  }
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::algorithms
