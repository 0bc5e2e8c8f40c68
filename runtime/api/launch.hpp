#pragma once

#include <lambent/detail/launch.hpp>

namespace lambent::detail {

// As `launch`, for another exported function that has opened its CallSite. `caller` is its outermost_caller.
event launch_for(const void* caller, const queue& handle, const launch_request& request);

}  // namespace lambent::detail
