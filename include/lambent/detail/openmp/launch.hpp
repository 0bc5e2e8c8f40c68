// Gives a loop's kernel to the runtime.
#pragma once

#include <lambent/detail/optional_kernels.hpp>
#include <lambent/detail/targets.hpp>

#ifdef __LAMBENT__
#include <lambent/detail/openmp/axes.hpp>
#endif

namespace lambent::detail {

struct kernel_descriptor;

struct loop_request {
  const kernel_descriptor* descriptor;
  const void* body;
  void (*run_row)(const void* body, long* index, long end);  // a host_row_function
  const long* counts;
  unsigned long dimensions;
  bool needs_proof;  // that the items are independent
};

// On the default queue. False if nothing has run, since the kernel cannot with these arguments.
LAMBENT_API bool launch_loop(const loop_request& request) noexcept;

#ifdef __LAMBENT__
extern "C" const kernel_descriptor* lambent_descriptor_of(void (*entry)()) noexcept;

inline namespace LAMBENT_LAUNCH_NAMESPACE {

template <class Body, class... Index>
[[LAMBENT_ENTRY]] void loop_entry(Body& body, Index... index) {
  body(index...);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE

namespace openmp {

// <omp.h> need not be included, and may be later.
int level() noexcept __asm__("omp_get_level");
int most_threads() noexcept __asm__("omp_get_max_threads");

// Inside one, every thread would launch.
inline bool is_outside_regions() { return level() == 0; }

template <class Body, class X>
void run_item(const Body& body, const long* index, nest<X>*) {
  body(static_cast<X>(index[0]));
}
template <class Body, class Y, class X>
void run_item(const Body& body, const long* index, nest<Y, X>*) {
  body(static_cast<Y>(index[0]), static_cast<X>(index[1]));
}
template <class Body, class Z, class Y, class X>
void run_item(const Body& body, const long* index, nest<Z, Y, X>*) {
  body(static_cast<Z>(index[0]), static_cast<Y>(index[1]), static_cast<X>(index[2]));
}

template <class Body, class... Index>
void run_host_row(const void* body, long* index, long end) {
  for (long& last = index[sizeof...(Index) - 1]; last < end; ++last)
    run_item(*static_cast<const Body*>(body), index, static_cast<nest<Index...>*>(nullptr));
}

inline namespace LAMBENT_LAUNCH_NAMESPACE {

// A program that has one thread may count on the order of the iterations.
template <class Body, class... Index>
bool launch_body(const nest<Index...>& items, bool needs_proof, const Body& body) {
  return launch_loop({lambent_descriptor_of(reinterpret_cast<void (*)()>(&loop_entry<const Body, Index...>)), &body,
                      &run_host_row<Body, Index...>, items.counts, sizeof...(Index),
                      needs_proof || most_threads() == 1});
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace openmp
#endif

}  // namespace lambent::detail
