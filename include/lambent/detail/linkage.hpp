// How the headers' symbols are named and seen by the linker.
#pragma once

#define LAMBENT_API __attribute__((visibility("default")))

// A template that launches a kernel has different code with and without the plugin. One program may hold both, so they
// lie in different inline namespaces and the linker never takes one for the other.
#ifdef __LAMBENT__
#define LAMBENT_LAUNCH_NAMESPACE detail_with_plugin
#else
#define LAMBENT_LAUNCH_NAMESPACE detail_without_plugin
#endif

namespace lambent::detail {

// The runtime's way into the public handles.
struct access;

}  // namespace lambent::detail
