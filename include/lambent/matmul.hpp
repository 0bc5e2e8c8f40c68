// The product of two matrices whose elements functions give, with any last step.
#pragma once

#include <lambent/detail/matrix_operands.hpp>
#include <lambent/parallel_for.hpp>

namespace lambent {
inline namespace LAMBENT_LAUNCH_NAMESPACE {

// Calls finish(y, x, sum) once for each y < m and x < n, where `sum` adds a(y, i) * b(i, x) over i < k in any order.
// Each of the three may be a buffer of two dimensions instead.
template <detail::integer M, detail::integer N, detail::integer K, class A, class B, class Finish>
event matmul(const queue& queue, M m, N n, K k, const A& a, const B& b, const Finish& finish,
             std::source_location where = std::source_location::current()) {
  using namespace detail::matrices;
  if constexpr (can_multiply<A, B, Finish>()) {
    using Row = narrowest<index_of<A, 0>, index_of<Finish, 0>>;
    using Column = narrowest<index_of<B, 1>, index_of<Finish, 1>>;
    using Term = narrowest<index_of<A, 1>, index_of<B, 0>>;
    const range sides{m, n, k};
    check_product(detail::range_access::extents(sides), std::numeric_limits<Term>::max(),
                  {sides_of(a), sides_of(b), sides_of(finish)}, where);
    const auto item = [left = hold_operand(a), right = hold_operand(b), last = hold_finish(finish),
                       terms = static_cast<Term>(k)](Row y, Column x) {
      last(y, x, add_terms([&](Term i) { return left(y, i); }, [&](Term i) { return right(i, x); }, terms));
    };
    return lambent::parallel_for(queue, range{m, n}, item, where);
  }
  return {};
}

template <detail::integer M, detail::integer N, detail::integer K, class A, class B, class Finish>
event matmul(M m, N n, K k, const A& a, const B& b, const Finish& finish,
             std::source_location where = std::source_location::current()) {
  return lambent::matmul(default_queue(where), m, n, k, a, b, finish, where);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent
