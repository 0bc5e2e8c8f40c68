#pragma once

#include "backends/cpu/vector/lane_builder.hpp"

namespace lambent::compiler::cpu {

// A pointer's lanes, if possible as a scalar base and 32-bit indices. One gather takes twice as many of those.
Parts emit_addresses(LaneBuilder& builder, llvm::Value& pointer);

}  // namespace lambent::compiler::cpu
