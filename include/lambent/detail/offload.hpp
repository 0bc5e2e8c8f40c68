// What the standard algorithms ask of the runtime, besides launches.
#pragma once

#include <lambent/detail/linkage.hpp>

namespace lambent::detail {

// Whether a launch from here would run at once.
LAMBENT_API bool may_offload() noexcept;

// In the handler of a launch's exception. Returns if the launch was refused before any item ran, and else terminates.
LAMBENT_API void note_refusal() noexcept;

}  // namespace lambent::detail
