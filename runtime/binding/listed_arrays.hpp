// Finds the array behind a raw pointer, in a container that has lambent::array_traits.
#pragma once

#include "support/host_range.hpp"

#include <lambent/detail/descriptor.hpp>

namespace lambent::detail {

// If no array is listed for the pointer, the result is empty, or a
// usage_error if the kernel `uses` it.
HostRange find_listed_array(const array_finder& how, const std::byte* pointer_place, const char* name, bool uses);

}  // namespace lambent::detail
