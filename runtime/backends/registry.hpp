// Finds devices. A back end is started only when a choice needs it.
#pragma once

#include "backends/backend.hpp"

namespace lambent::detail {

const Discovery& discovered(backend kind);
InlineDevice& host_device();
// The best one that every file of the program has code for.
Device& default_device();
// Of those that the words name. Throws usage_error or device_error, naming their `source`.
Device& first_present(const std::vector<std::string>& words, const char* source);

}  // namespace lambent::detail
