// What the runtime does when a check in the host's code calls it.
#pragma once

#include <lambent/detail/residency.hpp>

namespace lambent::detail {

// The thread must have a table. No exception could pass from here, so if a device fails twice, this reports that and
// ends the program.
void before_host_action(host_action action, const void* address, std::uint64_t bytes, const char* file,
                        std::uint32_t line) noexcept;

// Before the runtime calls a function of the user's.
void before_calling(const void* function);

}  // namespace lambent::detail
