// Runs a standard algorithm as kernels if it can, and otherwise leaves it to the standard library.
#pragma once

#include <lambent/detail/offload.hpp>
#include <lambent/detail/stdpar/primitives.hpp>

#include <execution>

namespace lambent::detail::algorithms::stdpar {

template <class Policy>
concept parallel = std::is_same_v<std::remove_const_t<Policy>, std::execution::parallel_policy> ||
                   std::is_same_v<std::remove_const_t<Policy>, std::execution::parallel_unsequenced_policy>;

inline namespace LAMBENT_LAUNCH_NAMESPACE {

template <class Result, class Algorithm, class... Argument>
Result run_offloaded(std::source_location where, Algorithm algorithm, Argument&... argument) {
  return static_cast<Result>(algorithm(call{default_queue(where), where}, argument...));
}

template <class Algorithm, class Otherwise, class... Argument>
auto offload(std::source_location where, Algorithm algorithm, Otherwise otherwise, Argument&... argument) {
  using Result = decltype(otherwise());
  if constexpr (std::is_invocable_v<Algorithm, const call&, Argument&...>) {
    if (lambent_has_kernels(reinterpret_cast<void (*)()>(&run_offloaded<Result, Algorithm, Argument...>),
                            gate_kind::algorithm, "", reports_kernels) &&
        may_offload()) {
#ifdef __cpp_exceptions
      try {
        return run_offloaded<Result>(where, algorithm, argument...);
      } catch (...) {
        note_refusal();
      }
#else
      return run_offloaded<Result>(where, algorithm, argument...);
#endif
    }
  } else {
    constexpr bool has_random_access = ((!is_iterator<Argument> || indexable<Argument>) && ...);
    lambent_has_kernels(nullptr, gate_kind::algorithm,
                        !has_random_access ? "an iterator has no random access; keep the elements in a std::vector"
                                           : "its values cannot be moved as bytes, or would be rounded to the type of "
                                             "its start value",
                        reports_kernels);
  }
  return otherwise();
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::algorithms::stdpar
