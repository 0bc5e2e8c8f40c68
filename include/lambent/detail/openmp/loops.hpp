// What the plugin's translation of OpenMP's directives calls. --openmp includes this first in every file, so it is
// C++11, and includes no standard header, whose macros the file may be about to set.
#pragma once

#if defined(__LAMBENT__) && __cplusplus >= 201103L
// clang-format off
#include <lambent/detail/hide_macros.inc>
// clang-format on

#include <lambent/detail/openmp/reductions.hpp>

namespace lambent::detail::openmp {

// These two also take arrays.
template <class T>
struct boxed {
  T value;
};
template <class T>
boxed<T> copy_of(const T& value) {
  return *reinterpret_cast<const boxed<T>*>(__builtin_addressof(value));
}
template <class T>
void assign(T& to, T& from) {
  *reinterpret_cast<boxed<T>*>(__builtin_addressof(to)) = *reinterpret_cast<boxed<T>*>(__builtin_addressof(from));
}

constexpr bool all_of() { return true; }
template <class... Rest>
constexpr bool all_of(bool first, Rest... rest) {
  return first && all_of(rest...);
}

// How many of this thread's loops have run without their kernels.
inline unsigned& refusals() {
  static __thread unsigned count;
  return count;
}

// The plugin knows this name: what such a loop calls is no use of threads by its region.
template <class Loop>
void run_without_kernel(const Loop& loop) {
  loop();
}

// Fewer iterations would leave most of a GPU's warp or a vector idle.
constexpr long shortest_inner_loop = 32;

inline namespace LAMBENT_LAUNCH_NAMESPACE {

template <class Nest, class Body, class... Reduction>
bool run_offloaded(const Nest& items, bool needs_proof, const Body& body, Reduction&... reductions) {
  if (items.items() <= 0) return items.items() == 0;
  if (!all_of(reductions.prepare(items.items())...) || !launch_body(items, needs_proof, body)) return false;
  const int in_order[] = {0, (reductions.finish(), 0)...};
  return true;
}

template <int Kind, class Nest, class Body, class... Reduction>
bool has_kernel(const Nest&, const Body&, Reduction&...) {
  constexpr bool moves_as_bytes = all_of(Reduction::is_possible...);
  return lambent_has_kernels(
      reinterpret_cast<void (*)()>(&run_offloaded<Nest, Body, Reduction...>), static_cast<gate_kind>(Kind),
      moves_as_bytes ? "" : "the type of its reduction is not trivially copyable", reports_kernels);
}

template <class Nest, class Body, class... Reduction>
bool launch_nest(const Nest& items, bool needs_proof, const Body& body, Reduction&... reductions) {
  const bool has_run = run_offloaded(items, needs_proof, body, reductions...);
  if (!has_run) ++refusals();
  return has_run;
}

// Once a launch has found no proof, the next would hardly find one.
template <class Nest, class Body, class... Reduction>
bool try_inner_loop(const Nest& items, const Body& body, Reduction&... reductions) {
  static __thread bool is_refused;
  if (!has_kernel<static_cast<int>(gate_kind::inner_loop)>(items, body, reductions...) || is_refused ||
      items.counts[sizeof items.counts / sizeof(long) - 1] < shortest_inner_loop)
    return false;
  is_refused = !run_offloaded(items, /*needs_proof=*/true, body, reductions...);
  return !is_refused;
}

template <class Region>
void run_alone(const Region& region) {
  region();
}

// A loop that its kernel cannot run is serial in a team of one, so the region then returns to its threads.
template <bool ReducesNumbers, class Region>
bool run_region(const Region& region) noexcept {
  static __thread bool is_refused;
  if (!lambent_has_kernels(reinterpret_cast<void (*)()>(&run_alone<Region>), gate_kind::region,
                           ReducesNumbers ? "" : "it has a reduction of an array or a class; put that on the loop",
                           reports_kernels) ||
      is_refused)
    return false;
  const unsigned before = refusals();
  run_alone(region);
  is_refused = refusals() != before && most_threads() > 1;
  return true;
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::openmp

#include <lambent/detail/restore_macros.inc>
#endif
