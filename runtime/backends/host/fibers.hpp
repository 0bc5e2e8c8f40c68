// Runs work-groups on `host`: each item on a stack of its own, one after another up to each barrier.
#pragma once

#include "backends/backend.hpp"

#include <array>

namespace lambent::detail {

// Keeps `index` at the global index of the running item, for the sake of any exception that leaves it.
void run_groups_on_fibers(const GroupLayout& layout, host_item_function run_item, const void* body,
                          std::array<std::int64_t, 3>& index);

}  // namespace lambent::detail
