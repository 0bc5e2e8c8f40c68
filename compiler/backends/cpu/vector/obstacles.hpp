#pragma once

#include "backends/cpu/vector/divergence.hpp"
#include "backends/report.hpp"

namespace lambent::compiler::cpu {

// What keeps the function's items from running in step, if anything does.
std::optional<Remark> find_obstacle(const Divergence& shapes);

}  // namespace lambent::compiler::cpu
