// How an algorithm's kernels hold its sequences and functions: by value where that lets them be recorded.
#pragma once

#include <lambent/detail/algorithms/runtime.hpp>
#include <lambent/detail/sequence.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

// For std::plus and its kin. The rest of libstdc++'s <functional> would slow every user's compile.
#ifdef __GLIBCXX__
#include <bits/stl_function.h>
#else
#include <functional>
#endif

namespace lambent::detail::algorithms {

template <class Sequence>
using value_of = std::remove_cvref_t<decltype(std::begin(std::declval<Sequence&>())[0])>;

template <class Sequence>
concept contiguous = requires(Sequence& items) { std::data(items); };

// The size of the elements in memory, beneath any views. A sequence that has none probably indexes some 32-bit ones.
template <class Sequence>
constexpr std::size_t stored_size() {
  if constexpr (contiguous<Sequence>) {
    return sizeof(value_of<Sequence>);
  } else if constexpr (requires { std::declval<Sequence>().base().begin(); }) {
    return stored_size<std::remove_cvref_t<decltype(std::declval<Sequence>().base())>>();
  } else {
    return 4;
  }
}

template <class Held>
struct elements {
  using value_type = value_of<Held>;
  static constexpr std::size_t bytes_in_memory = stored_size<std::remove_cvref_t<Held>>();
  static constexpr bool may_be_on_host = !is_buffer<std::remove_cvref_t<Held>>;

  decltype(auto) operator[](std::int64_t index) const { return std::begin(items)[index]; }

  Held items;
};

template <class Sequence>
auto elements_of(Sequence& items) {
  return elements<std::conditional_t<device_sequence<Sequence>, std::remove_cv_t<Sequence>, Sequence&>>{items};
}

// Element i is T(function(source[i])).
template <class T, class Source, class Function>
struct mapped {
  using value_type = T;
  static constexpr std::size_t bytes_in_memory = Source::bytes_in_memory;
  static constexpr bool may_be_on_host = Source::may_be_on_host;

  T operator[](std::int64_t index) const { return static_cast<T>(function(source[index])); }

  Source source;
  Function function;
};

template <class T, class Source, class Function>
mapped<T, Source, Function> map_to(const Source& source, const Function& function) {
  return {source, function};
}

struct unchanged {
  template <class T>
  T&& operator()(T&& value) const {
    return std::forward<T>(value);
  }
};

template <class Op, template <class> class Standard, class T>
concept standard = std::is_same_v<Op, Standard<void>> || std::is_same_v<Op, Standard<T>>;

// Whether a source's elements come from a function of the user's.
template <class Source>
constexpr bool is_computed() {
  if constexpr (requires { requires std::is_same_v<decltype(Source::function), unchanged>; }) {
    return is_computed<decltype(Source::source)>();
  } else if constexpr (requires {
                         requires standard<decltype(Source::function), std::multiplies, typename Source::value_type>;
                       }) {
    return false;
  } else {
    return requires(Source source) { source.function; };
  }
}

// Sources of the same type share their kernels, so one that needs no conversion is left as it is.
template <class T, class Source>
auto convert_to(const Source& source) {
  if constexpr (std::is_same_v<typename Source::value_type, T>) {
    return source;
  } else {
    return map_to<T>(source, unchanged{});
  }
}

template <class Function>
struct function_reference {
  template <class... Argument>
  decltype(auto) operator()(Argument&&... argument) const {
    return function(std::forward<Argument>(argument)...);
  }

  const Function& function;
};

template <class Function>
auto hold(const Function& function) {
  if constexpr (std::is_class_v<Function> && std::is_nothrow_copy_constructible_v<Function>) {
    return function;
  } else {
    return function_reference<Function>{function};
  }
}

// These two stand in for a function that does not fit, so that its rule is the only error.
template <class Sequence, class Predicate>
auto hold_predicate(const Predicate& predicate) {
  constexpr bool tests_one = requires(value_of<Sequence>& element) { static_cast<bool>(predicate(element)); } ||
                             requires(Sequence& items) { static_cast<bool>(predicate(std::begin(items)[0])); };
  static_assert(
      tests_one,
      "lambent: a predicate takes one element and returns whether it counts, as [](T x) { return x > 0; } does");
  if constexpr (tests_one) {
    return hold(predicate);
  } else {
    return [](const auto&) { return false; };
  }
}

template <class Sequence, class Less>
auto hold_order(const Less& less) {
  constexpr bool compares_two = requires(value_of<Sequence>& element) { static_cast<bool>(less(element, element)); };
  static_assert(compares_two,
                "lambent: the elements need operator<, or a comparison that takes two and returns whether the first "
                "goes before the second");
  if constexpr (compares_two) {
    return hold(less);
  } else {
    return [](const auto&, const auto&) { return false; };
  }
}

template <class Sequence>
std::int64_t count_of(Sequence& items) {
  return static_cast<std::int64_t>(length_of(items));
}

// Of the first `count` elements.
template <class Sequence>
footprint footprint_of(Sequence& items, std::int64_t count) {
  constexpr std::size_t size = sizeof(value_of<Sequence>);
  if constexpr (is_buffer<std::remove_cv_t<Sequence>>) {
    const buffer_handle& handle = buffer_access::handle(items);
    return {handle.state, handle.offset, count * size, size};
  } else if constexpr (contiguous<Sequence> && !requires { items.base(); }) {
    return {nullptr, reinterpret_cast<std::uintptr_t>(std::data(items)), count * size, size};
  } else {
    return {};
  }
}

template <class Sequence>
operand read_operand(Sequence& items) {
  return {footprint_of(items, count_of(items)), true, false};
}

template <class Sequence>
operand written_operand(Sequence& items, std::int64_t count, bool is_read = false) {
  return {footprint_of(items, count), is_read, true};
}

// For an algorithm that writes one result for each of `count` inputs.
template <class In, class Out>
void check_one_to_one(const char* algorithm, In& in, Out& out, std::int64_t count, std::source_location where) {
  check_output_length(algorithm, length_of(out), static_cast<std::size_t>(count), where);
  check_overlap(algorithm, "input and output", footprint_of(in, count), footprint_of(out, count),
                sharing::same_elements, where);
}

}  // namespace lambent::detail::algorithms
