// How the headers' symbols are named and seen by the linker.
#pragma once

// What is exported keeps its symbol, so that an object from another release links, and is then told to rebuild.
#define LAMBENT_API __attribute__((visibility("default")))

#if defined(__LAMBENT__) && (__clang_major__ < 19 || __clang_major__ > 22)
#error "Lambent's plugin needs Clang 19, 20, 21 or 22. Install one, and compile with lambent-c++"
#endif

// A template that launches a kernel has different code with checks, with the plugin alone, without it, and for each
// choice of targets. One program may hold them all, so they lie in different inline namespaces and the linker never
// takes one for another.
#if !defined(__LAMBENT__)
#define LAMBENT_LAUNCH_NAMESPACE detail_without_plugin
#elif defined(__LAMBENT_CHECK__)
#define LAMBENT_LAUNCH_NAMESPACE LAMBENT_FOR_TARGETS(detail_with_checks)
#else
#define LAMBENT_LAUNCH_NAMESPACE LAMBENT_FOR_TARGETS(detail_with_plugin)
#endif

// The attribute of a function that the plugin compiles as a kernel.
#ifdef __LAMBENT_CHECK__
#define LAMBENT_ENTRY clang::annotate("lambent.checked-entry")
#else
#define LAMBENT_ENTRY clang::annotate("lambent.entry")
#endif

#ifdef __LAMBENT_TARGETS__
#define LAMBENT_JOIN(name, number) name##_##number
#define LAMBENT_JOIN_EXPANDED(name, number) LAMBENT_JOIN(name, number)
#define LAMBENT_FOR_TARGETS(name) LAMBENT_JOIN_EXPANDED(name, __LAMBENT_TARGETS__)
#else
#define LAMBENT_FOR_TARGETS(name) name
#endif

namespace lambent::detail {

// The runtime's way into the public handles.
struct access;

}  // namespace lambent::detail
