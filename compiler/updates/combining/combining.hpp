// Kernels that gather shared updates in private copies and apply them together. detail/updates.hpp says how a launch
// calls each. They are made from an optimised kernel whose updates have their targets.
#pragma once

#include "ir/kernel.hpp"
#include "ir/pass_runner.hpp"

namespace lambent::compiler {

// Still one item, for the CPU back end alone.
Kernel combine_in_threads(const Kernel& kernel, PassRunner& passes);

// Work-groups that each run a block of items. On a processor a group is one work-item, whose loop the driver can
// vectorise.
enum class Groups { on_gpu, on_processor };
Kernel combine_in_groups(const Kernel& kernel, Groups groups, PassRunner& passes);

}  // namespace lambent::compiler
