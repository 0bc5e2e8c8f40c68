// What the sites of a checked kernel say. They are numbered as in fault_record.
#pragma once

#include <lambent/detail/checks.hpp>

#include <string>

namespace lambent::detail {

// Such as "wrote cells[7]".
std::string describe_access(const kernel_descriptor& descriptor, std::uint32_t site, std::int64_t position);

// The same, with the size that it exceeds.
std::string describe_overrun(const kernel_descriptor& descriptor, std::uint32_t site, const bounds_record& bounds);

}  // namespace lambent::detail
