// Under --openmp and --stdpar, code that can be no kernel is no error: it runs as it would without them. These are the
// names through which the headers ask the plugin. OpenMP programs may be C++11, and include this before anything else.
#pragma once

#include <lambent/detail/linkage.hpp>

namespace lambent::detail {

enum class gate_kind {
  algorithm,
  loop,
  loop_of_region,
  orphaned_loop,
  inner_loop,  // a further dimension for a loop that has a kernel without it
  shortcut,    // a faster way for an algorithm that has kernels without it
  region,      // holds if all its loops do, and it has no other use for threads
};

// What a kernel must keep to, if it is to do what the original's threads did.
enum class kernel_rule {
  belongs_to_thread,  // items may meet in what the variable leads to only through updates
  only_updates,       // nor may they store to it in any other way
  reads_value,        // the variable's own bytes are not written
  reads_object,       // nor anything that it leads to
  needs_proof,        // items meet nowhere else, which each launch must prove
  keeps_state,        // it is broken already: the variable may carry a value from one iteration to the next
  keeps_outer_loop,   // the item's outermost loop is a dimension of another kernel, which each launch tries first
};

#ifdef __LAMBENT_REPORT__
constexpr bool reports_kernels = true;
#else
constexpr bool reports_kernels = false;
#endif

extern "C" {
// A *gate*. The plugin replaces it by whether all kernels that `work` may launch have been compiled. All arguments are
// constants. `obstacle` is empty, or says why not.
bool lambent_has_kernels(void (*work)(), gate_kind kind, const char* obstacle, bool reports) noexcept;

// Stands on the line of a loop's gate, and closes it unless that is a local variable whose value is not used again.
void lambent_must_be_unused(const volatile void* variable, const char* name) noexcept;

// In a kernel. A variable's name that starts with a dot stands for a member of that name at any depth.
LAMBENT_API void lambent_rule(kernel_rule rule, const char* variable) noexcept;
}

}  // namespace lambent::detail
