// What the runtime does when a check in the host's code calls it.
#pragma once

#include "residency/action.hpp"

namespace lambent::detail {

// The thread must have a table. For an access, may return more bytes that need no such check until the table changes.
HostRange before_host_action(const Action& action, const char* file, std::uint32_t line) noexcept;

// Before the runtime calls a function of the user's.
void before_calling(const void* function);

}  // namespace lambent::detail
