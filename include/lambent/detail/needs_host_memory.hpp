#pragma once

#include <lambent/error.hpp>

namespace lambent::detail {

// Thrown before a kernel runs on a device with its own memory, if the bounds of a pointer cannot be known. A launch or
// an algorithm catches it, and runs on `cpu`, where none are needed.
class LAMBENT_API needs_host_memory : public unsupported_error {
 public:
  using unsupported_error::unsupported_error;
};

}  // namespace lambent::detail
