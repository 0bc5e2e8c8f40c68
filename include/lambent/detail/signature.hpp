// Finds the index types that a kernel's body takes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace lambent::detail {

template <class... T>
struct type_list {};

struct unknown_parameters {};

// Of a call operator that is static, or whose first parameter is `this`.
template <class... T>
struct all_parameters : type_list<T...> {};

// Only declared, for decltype. Deduction also sees through noexcept.
template <class Result, class Class, class... Parameter>
type_list<Parameter...> parameters_of(Result (Class::*)(Parameter...));
template <class Result, class Class, class... Parameter>
type_list<Parameter...> parameters_of(Result (Class::*)(Parameter...) const);
template <class Result, class Class, class... Parameter>
type_list<Parameter...> parameters_of(Result (Class::*)(Parameter...) &);
template <class Result, class Class, class... Parameter>
type_list<Parameter...> parameters_of(Result (Class::*)(Parameter...) const&);
template <class Result, class... Parameter>
all_parameters<Parameter...> parameters_of(Result (*)(Parameter...));

template <class Body, class Object, class... Rest>
  requires(!requires(Object (*object)(), Rest (*... rest)()) { Body::operator()(object(), rest()...); })
type_list<Rest...> without_this(all_parameters<Object, Rest...>);
template <class Body, class Parameters>
Parameters without_this(Parameters);

// Those that a caller gives, if there is one call operator and it is no template.
template <class Body>
auto parameters_of_call() -> decltype(without_this<Body>(parameters_of(&Body::operator())));

// Picks, from overloaded call operators, the const one with N parameters.
template <std::size_t N, class Result, class Class, class X>
  requires(N == 1)
type_list<X> overload_of(Result (Class::*)(X) const);
template <std::size_t N, class Result, class Class, class Y, class X>
  requires(N == 2)
type_list<Y, X> overload_of(Result (Class::*)(Y, X) const);
template <std::size_t N, class Result, class Class, class Z, class Y, class X>
  requires(N == 3)
type_list<Z, Y, X> overload_of(Result (Class::*)(Z, Y, X) const);

template <class Body, class... Generic>
concept has_call_template = requires { parameters_of(&Body::template operator()<Generic...>); };

// Generic parameters become std::int64_t. The most are tried first: to name a specialisation compiles its body, which
// for `auto...` might not work with too few.
template <class Body, std::size_t N>
auto find_parameters() {
  using Wide = std::int64_t;
  if constexpr (requires { overload_of<N>(&Body::operator()); }) {
    return decltype(overload_of<N>(&Body::operator())){};
  } else if constexpr (requires { parameters_of(&Body::operator()); }) {
    return decltype(parameters_of(&Body::operator())){};
  } else if constexpr (requires { requires N >= 3 && has_call_template<Body, Wide, Wide, Wide>; }) {
    return decltype(parameters_of(&Body::template operator()<Wide, Wide, Wide>)) {};
  } else if constexpr (requires { requires N >= 2 && has_call_template<Body, Wide, Wide>; }) {
    return decltype(parameters_of(&Body::template operator()<Wide, Wide>)) {};
  } else if constexpr (has_call_template<Body, Wide>) {
    return decltype(parameters_of(&Body::template operator()<Wide>)) {};
  } else {
    return unknown_parameters{};
  }
}

// The first N parameters, without references. Any others must have defaults.
template <std::size_t N, class... Taken, class Next, class... Rest>
auto take_indices(type_list<Taken...>, type_list<Next, Rest...>) {
  using Indices = type_list<Taken..., std::remove_cvref_t<Next>>;
  if constexpr (N == 1) {
    return Indices{};
  } else {
    return take_indices<N - 1>(Indices{}, type_list<Rest...>{});
  }
}
template <std::size_t N, class Taken>
unknown_parameters take_indices(Taken, ...) {
  return {};
}

// A type_list of N types, or unknown_parameters.
template <class Body, std::size_t N>
using index_types =
    decltype(take_indices<N>(type_list<>{}, without_this<Body>(find_parameters<std::remove_cv_t<Body>, N>())));

}  // namespace lambent::detail
