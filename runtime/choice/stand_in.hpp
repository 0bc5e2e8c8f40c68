#pragma once

#include <lambent/detail/needs_host_memory.hpp>
#include <lambent/queue.hpp>

namespace lambent::detail {

// A queue on `cpu`, for work that has just failed to start on `asked`, whose earlier work is then done. Warns, once for
// each place in the program, if the user chose that device.
const queue& stand_in_for(Queue& asked, const needs_host_memory& reason);

}  // namespace lambent::detail
