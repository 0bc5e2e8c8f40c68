// Overloads of the standard algorithms for std::execution::par and par_unseq. Each has the standard's own form of
// parameters and a more special policy, so it is the one that a call picks.
#pragma once

#include <lambent/detail/stdpar/elementwise.hpp>
#include <lambent/detail/stdpar/numeric.hpp>
#include <lambent/detail/stdpar/offload.hpp>
#include <lambent/detail/stdpar/sorting.hpp>

#include <algorithm>
#include <numeric>

// NOLINTBEGIN(bugprone-macro-parentheses, cert-dcl58-cpp)
#define LAMBENT_LIST(...) __VA_ARGS__

// To name the policy's type picks the standard library's overload.
#define LAMBENT_WITH_POLICY(name, ...) std::name<const std::remove_cvref_t<decltype(policy)>&>(policy, __VA_ARGS__)
#define LAMBENT_SERIALLY(name, ...) std::name(__VA_ARGS__)

#define LAMBENT_OVERLOAD(head, Policy, name, otherwise, types, parameters, arguments)                                  \
  template <LAMBENT_LIST head LAMBENT_LIST types>                                                                      \
  auto name([[maybe_unused]] Policy policy, LAMBENT_LIST parameters,                                                   \
            source_location where = source_location::current()) -> decltype(otherwise(name, LAMBENT_LIST arguments)) { \
    namespace own = ::lambent::detail::algorithms::stdpar;                                                             \
    return own::offload(                                                                                               \
        where,                                                                                                         \
        [](const own::call& on, auto&... all) -> decltype(own::name(on, all...)) { return own::name(on, all...); },    \
        [&] { return otherwise(name, LAMBENT_LIST arguments); }, LAMBENT_LIST arguments);                              \
  }

#define LAMBENT_OVERLOADS(...)                                                             \
  LAMBENT_OVERLOAD((::lambent::detail::algorithms::stdpar::parallel P, ), P&, __VA_ARGS__) \
  LAMBENT_OVERLOAD((), execution::parallel_policy&&, __VA_ARGS__)                          \
  LAMBENT_OVERLOAD((), execution::parallel_unsequenced_policy&&, __VA_ARGS__)
#define LAMBENT_FORM(name, ...) LAMBENT_OVERLOADS(name, LAMBENT_WITH_POLICY, __VA_ARGS__)

// The forms of parameters. A to D are any that are passed by value.
#define LAMBENT_RANGE(name) LAMBENT_FORM(name, (class I), (I first, I last), (first, last))
#define LAMBENT_RANGE_A(name) LAMBENT_FORM(name, (class I, class A), (I first, I last, A a), (first, last, a))
#define LAMBENT_RANGE_AB(name) \
  LAMBENT_FORM(name, (class I, class A, class B), (I first, I last, A a, B b), (first, last, a, b))
#define LAMBENT_RANGE_ABC(name) \
  LAMBENT_FORM(name, (class I, class A, class B, class C), (I first, I last, A a, B b, C c), (first, last, a, b, c))
#define LAMBENT_RANGE_ABCD(name)                                                                           \
  LAMBENT_FORM(name, (class I, class A, class B, class C, class D), (I first, I last, A a, B b, C c, D d), \
               (first, last, a, b, c, d))
#define LAMBENT_RANGE_VALUE(name) \
  LAMBENT_FORM(name, (class I, class T), (I first, I last, const T& value), (first, last, value))
#define LAMBENT_RANGE_A_VALUE(name) \
  LAMBENT_FORM(name, (class I, class A, class T), (I first, I last, A a, const T& value), (first, last, a, value))
#define LAMBENT_THREE(name) LAMBENT_FORM(name, (class I), (I first, I middle, I last), (first, middle, last))
#define LAMBENT_THREE_A(name) \
  LAMBENT_FORM(name, (class I, class A), (I first, I middle, I last, A a), (first, middle, last, a))
#define LAMBENT_RANGES(name) \
  LAMBENT_FORM(name, (class I, class J), (I first, I last, J other, J other_last), (first, last, other, other_last))
#define LAMBENT_RANGES_A(name)                                                                   \
  LAMBENT_FORM(name, (class I, class J, class A), (I first, I last, J other, J other_last, A a), \
               (first, last, other, other_last, a))
#define LAMBENT_RANGES_AB(name)                                                                                \
  LAMBENT_FORM(name, (class I, class J, class A, class B), (I first, I last, J other, J other_last, A a, B b), \
               (first, last, other, other_last, a, b))
#define LAMBENT_COUNT_A(name) \
  LAMBENT_FORM(name, (class I, class N, class A), (I first, N count, A a), (first, count, a))

namespace std {
inline namespace LAMBENT_LAUNCH_NAMESPACE {

// clang-format off
LAMBENT_RANGE(adjacent_find) LAMBENT_RANGE(is_heap) LAMBENT_RANGE(is_heap_until) LAMBENT_RANGE(is_sorted)
LAMBENT_RANGE(is_sorted_until) LAMBENT_RANGE(max_element) LAMBENT_RANGE(min_element) LAMBENT_RANGE(minmax_element)
LAMBENT_RANGE(reduce) LAMBENT_RANGE(reverse) LAMBENT_RANGE(sort) LAMBENT_RANGE(stable_sort) LAMBENT_RANGE(unique)
LAMBENT_RANGE_A(adjacent_difference) LAMBENT_RANGE_A(adjacent_find) LAMBENT_RANGE_A(all_of) LAMBENT_RANGE_A(any_of)
LAMBENT_RANGE_A(copy) LAMBENT_RANGE_A(count_if) LAMBENT_RANGE_A(equal) LAMBENT_RANGE_A(find_if)
LAMBENT_RANGE_A(find_if_not) LAMBENT_RANGE_A(for_each) LAMBENT_RANGE_A(generate) LAMBENT_RANGE_A(inclusive_scan)
LAMBENT_RANGE_A(is_heap) LAMBENT_RANGE_A(is_heap_until) LAMBENT_RANGE_A(is_partitioned) LAMBENT_RANGE_A(is_sorted)
LAMBENT_RANGE_A(is_sorted_until) LAMBENT_RANGE_A(max_element) LAMBENT_RANGE_A(min_element)
LAMBENT_RANGE_A(minmax_element) LAMBENT_RANGE_A(mismatch) LAMBENT_RANGE_A(move) LAMBENT_RANGE_A(none_of)
LAMBENT_RANGE_A(partition) LAMBENT_RANGE_A(reduce) LAMBENT_RANGE_A(remove_if) LAMBENT_RANGE_A(reverse_copy)
LAMBENT_RANGE_A(sort) LAMBENT_RANGE_A(stable_partition) LAMBENT_RANGE_A(stable_sort) LAMBENT_RANGE_A(swap_ranges)
LAMBENT_RANGE_A(unique) LAMBENT_RANGE_A(unique_copy)
LAMBENT_RANGE_AB(adjacent_difference) LAMBENT_RANGE_AB(copy_if) LAMBENT_RANGE_AB(equal)
LAMBENT_RANGE_AB(exclusive_scan) LAMBENT_RANGE_AB(inclusive_scan) LAMBENT_RANGE_AB(mismatch) LAMBENT_RANGE_AB(reduce)
LAMBENT_RANGE_AB(remove_copy_if) LAMBENT_RANGE_AB(transform) LAMBENT_RANGE_AB(transform_reduce)
LAMBENT_RANGE_AB(unique_copy)
LAMBENT_RANGE_ABC(exclusive_scan) LAMBENT_RANGE_ABC(inclusive_scan) LAMBENT_RANGE_ABC(partition_copy)
LAMBENT_RANGE_ABC(transform) LAMBENT_RANGE_ABC(transform_inclusive_scan) LAMBENT_RANGE_ABC(transform_reduce)
LAMBENT_RANGE_ABCD(transform_exclusive_scan) LAMBENT_RANGE_ABCD(transform_inclusive_scan)
LAMBENT_RANGE_ABCD(transform_reduce)
LAMBENT_RANGE_VALUE(count) LAMBENT_RANGE_VALUE(fill) LAMBENT_RANGE_VALUE(find) LAMBENT_RANGE_VALUE(remove)
LAMBENT_RANGE_A_VALUE(remove_copy) LAMBENT_RANGE_A_VALUE(replace_if) LAMBENT_RANGE_A_VALUE(search_n)
LAMBENT_THREE(inplace_merge) LAMBENT_THREE(nth_element) LAMBENT_THREE(partial_sort) LAMBENT_THREE(rotate)
LAMBENT_THREE_A(inplace_merge) LAMBENT_THREE_A(nth_element) LAMBENT_THREE_A(partial_sort) LAMBENT_THREE_A(rotate_copy)
LAMBENT_RANGES(equal) LAMBENT_RANGES(find_end) LAMBENT_RANGES(find_first_of) LAMBENT_RANGES(includes)
LAMBENT_RANGES(lexicographical_compare) LAMBENT_RANGES(mismatch) LAMBENT_RANGES(partial_sort_copy)
LAMBENT_RANGES(search)
LAMBENT_RANGES_A(equal) LAMBENT_RANGES_A(find_end) LAMBENT_RANGES_A(find_first_of) LAMBENT_RANGES_A(includes)
LAMBENT_RANGES_A(lexicographical_compare) LAMBENT_RANGES_A(merge) LAMBENT_RANGES_A(mismatch)
LAMBENT_RANGES_A(partial_sort_copy) LAMBENT_RANGES_A(search) LAMBENT_RANGES_A(set_difference)
LAMBENT_RANGES_A(set_intersection) LAMBENT_RANGES_A(set_symmetric_difference) LAMBENT_RANGES_A(set_union)
LAMBENT_RANGES_AB(merge) LAMBENT_RANGES_AB(set_difference) LAMBENT_RANGES_AB(set_intersection)
LAMBENT_RANGES_AB(set_symmetric_difference) LAMBENT_RANGES_AB(set_union)
LAMBENT_COUNT_A(copy_n) LAMBENT_COUNT_A(for_each_n) LAMBENT_COUNT_A(generate_n)
    // clang-format on
    LAMBENT_FORM(fill_n, (class I, class N, class T), (I first, N count, const T& value), (first, count, value))
        LAMBENT_FORM(replace, (class I, class T), (I first, I last, const T& old, const T& value),
                     (first, last, old, value))
            LAMBENT_FORM(replace_copy, (class I, class A, class T),
                         (I first, I last, A a, const T& old, const T& value), (first, last, a, old, value))
                LAMBENT_FORM(replace_copy_if, (class I, class A, class B, class T),
                             (I first, I last, A a, B b, const T& value), (first, last, a, b, value))
                    LAMBENT_FORM(search_n, (class I, class A, class T, class B),
                                 (I first, I last, A a, const T& value, B b), (first, last, a, value, b))
    // libstdc++ has these two only without a policy.
    LAMBENT_OVERLOADS(shift_left, LAMBENT_SERIALLY, (class I), (I first, I last, iter_difference_t<I> by),
                      (first, last, by))
        LAMBENT_OVERLOADS(shift_right, LAMBENT_SERIALLY, (class I), (I first, I last, iter_difference_t<I> by),
                          (first, last, by))

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace std

#undef LAMBENT_LIST
#undef LAMBENT_WITH_POLICY
#undef LAMBENT_SERIALLY
#undef LAMBENT_OVERLOAD
#undef LAMBENT_OVERLOADS
#undef LAMBENT_FORM
#undef LAMBENT_RANGE
#undef LAMBENT_RANGE_A
#undef LAMBENT_RANGE_AB
#undef LAMBENT_RANGE_ABC
#undef LAMBENT_RANGE_ABCD
#undef LAMBENT_RANGE_VALUE
#undef LAMBENT_RANGE_A_VALUE
#undef LAMBENT_THREE
#undef LAMBENT_THREE_A
#undef LAMBENT_RANGES
#undef LAMBENT_RANGES_A
#undef LAMBENT_RANGES_AB
#undef LAMBENT_COUNT_A
// NOLINTEND(bugprone-macro-parentheses, cert-dcl58-cpp)
