// How the kernels of the standard algorithms hold their iterators and functions.
#pragma once

#include <lambent/detail/algorithms/key_order.hpp>
#include <lambent/detail/optional_kernels.hpp>

#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <span>

namespace lambent::detail::algorithms::stdpar {

using std::int64_t;

// The older traits do not know every iterator of a view, nor the newer concepts every iterator that people write.
template <class It>
struct traits_of : std::iterator_traits<It> {};
template <std::random_access_iterator It>
struct traits_of<It> {
  using value_type = std::iter_value_t<It>;
  using difference_type = std::iter_difference_t<It>;
  using iterator_category = std::random_access_iterator_tag;
};

template <class It>
using value_type = typename traits_of<It>::value_type;

template <class It>
concept is_iterator = requires { typename traits_of<It>::iterator_category; };

template <class It>
concept indexable = std::is_base_of_v<std::random_access_iterator_tag, typename traits_of<It>::iterator_category> &&
                    requires(It at, typename traits_of<It>::difference_type count) {
                      It(at + count);
                      static_cast<int64_t>(at - at);
                    };

// May lie in a buffer.
template <class T>
concept storable = std::is_trivially_destructible_v<T> && std::is_trivially_copy_constructible_v<T> &&
                   std::is_copy_assignable_v<T> && !std::is_polymorphic_v<T> && alignof(T) <= buffer_alignment;

// Its elements may pass through a buffer.
template <class It>
concept movable = indexable<It> && storable<value_type<It>>;

template <indexable It>
It advanced(It at, auto count) {
  return at + static_cast<typename traits_of<It>::difference_type>(count);
}

template <indexable It>
int64_t length(It first, It last) {
  return static_cast<int64_t>(last - first);
}

// Element i is at(i).
template <class It>
struct indexed {
  // An index as narrow as the numbers that an iterator counts makes for better addresses.
  using index = std::conditional_t<std::is_integral_v<value_type<It>> && sizeof(value_type<It>) <= 4, int, int64_t>;

  indexed(It first, int64_t) : items(first) {}

  // An iterator may refer to a part of itself, so it lasts to the end of the caller's expression.
  decltype(auto) operator()(auto i, std::optional<It>&& place = {}) const { return *place.emplace(advanced(items, i)); }

  operand as_operand(bool) const { return {}; }

  It items;
};

// With a size, a launch need not find out what its items reach.
template <std::contiguous_iterator It>
struct indexed<It> {
  using index = int64_t;
  using T = std::remove_reference_t<std::iter_reference_t<It>>;

  indexed(It first, int64_t count)
      : items(std::to_address(first), static_cast<std::size_t>(larger<int64_t>(count, 0))) {}

  T& operator()(int64_t i) const { return items[i]; }

  operand as_operand(bool is_written) const { return {footprint_of(items, count_of(items)), true, is_written}; }

  std::span<T> items;
};

template <class It>
indexed(It, int64_t) -> indexed<It>;

template <class F>
struct callable {
  template <class... Argument>
  decltype(auto) operator()(Argument&&... argument) const {
    if constexpr (!std::is_invocable_v<F&, Argument...>) {
      return (*this)(const_cast<std::remove_cvref_t<Argument>&>(argument)...);  // it forgot a const
    } else if constexpr (std::is_invocable_v<const F&, Argument...>) {
      return function(std::forward<Argument>(argument)...);
    } else {
      // The standard library gives each thread a copy, which may keep its state.
      lambent_rule(kernel_rule::belongs_to_thread, ".function_object");
      return function_object(std::forward<Argument>(argument)...);
    }
  }

  F& function;
  F& function_object;
};

template <class F>
inline constexpr bool is_standard_operator = false;
template <template <class> class Operator, class T>
inline constexpr bool is_standard_operator<Operator<T>> =
    commutes<Operator<int>, int> || numeric_order<Operator<int>, int>;

// The algorithms know the standard's own by their types.
template <class F>
auto callable_of(F& function) {
  if constexpr (is_standard_operator<std::remove_const_t<F>>) {
    return function;
  } else {
    return callable<F>{function, function};
  }
}

template <class T>
auto equal_to_value(const T& value) {
  return [&value](auto&& element) -> bool { return element == value; };
}

// A source for Lambent's algorithms, whose element i is from(i).
template <class T, class From>
struct computed {
  using value_type = T;
  static constexpr std::size_t bytes_in_memory = smaller<std::size_t>(sizeof(T), 16);
  static constexpr bool may_be_on_host = true;

  T operator[](int64_t i) const { return static_cast<T>(items(i)); }

  From items;
};

template <class T, class From>
computed<T, From> source_of(const From& from) {
  return {from};
}

// An output for them.
template <class T, class To>
struct sink {
  struct place {
    void operator=(const T& value) const { items(index) = value; }

    const To& items;
    int64_t index;
  };

  place operator[](int64_t i) const { return {items, i}; }

  To items;
};

}  // namespace lambent::detail::algorithms::stdpar
