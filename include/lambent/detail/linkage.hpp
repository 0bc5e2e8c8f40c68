// How the headers' symbols are named and seen by the linker.
#pragma once

#define LAMBENT_API __attribute__((visibility("default")))

// A template that launches a kernel has different code with checks, with the plugin alone, and without it. One program
// may hold all three, so they lie in different inline namespaces and the linker never takes one for another.
#if defined(__LAMBENT__) && defined(__LAMBENT_CHECK__)
#define LAMBENT_LAUNCH_NAMESPACE detail_with_checks
#elif defined(__LAMBENT__)
#define LAMBENT_LAUNCH_NAMESPACE detail_with_plugin
#else
#define LAMBENT_LAUNCH_NAMESPACE detail_without_plugin
#endif

namespace lambent::detail {

// The runtime's way into the public handles.
struct access;

}  // namespace lambent::detail
