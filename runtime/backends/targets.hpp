// Which back ends the program's files were compiled for, as far as they have said.
#pragma once

#include <lambent/device.hpp>

namespace lambent::detail {

bool every_file_targets(backend kind);

// For a kernel without code for `device`.
[[noreturn]] void fail_for_target(std::string_view device, std::string_view target);

}  // namespace lambent::detail
