// Combines the elements of a distributed array. Every rank must make the call, and gets the result, whose bits do not
// depend on the number of ranks. An operator need only be associative.
#pragma once

#include <lambent/detail/algorithms/fixed_tree.hpp>
#include <lambent/detail/algorithms/sum_types.hpp>
#include <lambent/mpi/array.hpp>

namespace lambent::detail::algorithms {

template <class T, class First, class Second, class Function>
struct mapped_pairs {
  using value_type = T;

  T operator[](std::int64_t index) const { return static_cast<T>(function(first[index], second[index])); }

  buffer<First> first;
  buffer<Second> second;
  Function function;
};

inline namespace LAMBENT_LAUNCH_NAMESPACE {

template <class Result, class In, std::size_t N, class Op>
Result reduce_like(const mpi::array<In, N>& in, const auto& make_source, const auto& init, const Op& op,
                   std::source_location where) {
  const auto row_size = static_cast<std::int64_t>(in.size() / larger<std::size_t>(in.extent(0), 1));
  return static_cast<Result>(reduce_over_ranks(world_of(mpi_access::handle(in), where), make_source,
                                               in.first_row() * row_size, (in.end_row() - in.first_row()) * row_size,
                                               static_cast<widened<Result>>(init), hold_operator<widened<Result>>(op),
                                               where));
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::algorithms

namespace lambent::mpi {
inline namespace LAMBENT_LAUNCH_NAMESPACE {

// The types are as for lambent::reduce.
template <class In, std::size_t N, class T, class Op = std::plus<>>
detail::algorithms::result_of<T, In, Op> reduce(const array<In, N>& in, T init, const Op& op = {},
                                                std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  using Result = result_of<T, In, Op>;
  return reduce_like<Result>(
      in, [&] { return convert_to<widened<Result>>(elements<buffer<In>>{in.local(where)}); }, init, op, where);
}

// Reduces function(x) for each element x.
template <class In, std::size_t N, class T, class Op, class Function>
detail::algorithms::reduced_through<T, Op, Function, buffer<In>> transform_reduce(
    const array<In, N>& in, T init, const Op& op, const Function& function,
    std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  using Result = reduced_through<T, Op, Function, buffer<In>>;
  return reduce_like<Result>(
      in, [&] { return map_to<widened<Result>>(elements<buffer<In>>{in.local(where)}, hold(function)); }, init, op,
      where);
}

// Reduces function(x, y) for the elements of two arrays of one shape.
template <class In1, class In2, std::size_t N, class T, class Op, class Function>
detail::algorithms::reduced_through<T, Op, Function, buffer<In1>, buffer<In2>> transform_reduce(
    const array<In1, N>& in1, const array<In2, N>& in2, T init, const Op& op, const Function& function,
    std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  using Result = reduced_through<T, Op, Function, buffer<In1>, buffer<In2>>;
  const auto make_source = [&] {
    bool alike = in1.first_row() == in2.first_row() && in1.end_row() == in2.end_row();
    for (std::size_t dimension = 0; dimension < N; ++dimension) alike &= in1.extent(dimension) == in2.extent(dimension);
    if (!alike) detail::shapes_differ(where);
    return mapped_pairs<widened<Result>, In1, In2, decltype(hold(function))>{in1.local(where), in2.local(where),
                                                                             hold(function)};
  };
  return reduce_like<Result>(in1, make_source, init, op, where);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::mpi
