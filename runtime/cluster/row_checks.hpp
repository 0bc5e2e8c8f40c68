// Which rows of a distributed array a kernel reaches, as far as its footprint tells.
#pragma once

#include "binding/arguments.hpp"
#include "cluster/distribution.hpp"

namespace lambent::detail {

// Throws usage_error if an item reads beyond the halo, or writes outside its own row. The answer does not depend on
// the number of ranks.
void check_rows_reached(const KernelCall& call, const BoundArray& array, const Distribution& distribution);

bool may_read_halos(const KernelCall& call, const BoundArray& array, const Distribution& distribution);

}  // namespace lambent::detail
