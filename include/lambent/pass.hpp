#pragma once

#include <lambent/detail/builtins.hpp>

#include <cstdint>

namespace lambent {

// In a kernel of a recorded step, the index of the pass within the current run. Elsewhere 0.
inline std::int64_t pass() {
  using detail::value_kind;
  return detail::lambent_launch_value(value_kind::pass, 0) +
         detail::lambent_read_counter(detail::lambent_launch_value(value_kind::pass_counter, 0));
}

}  // namespace lambent
