// An exception may come from anywhere, and be caught by code without checks. So a function that may launch, or has a
// landing pad, gets a personality routine that brings all arrays back before the usual one runs. That costs nothing
// until something is thrown, and no landing pad needs checks.
#pragma once

#include "host/residency/emit.hpp"

namespace lambent::compiler::residency {

void watch_unwinding(llvm::Function& function, bool may_launch, CheckEmitter& emitter);

}  // namespace lambent::compiler::residency
