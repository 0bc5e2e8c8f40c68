// The other programs that lambent-c++ starts.
#pragma once

#include "options.hpp"

#include <optional>

namespace lambent::driver {

// The path of Clang 19: the one that Lambent was built with, unless LAMBENT_CLANG names another.
std::string find_clang();

// What the command prints, without the last line's end. Empty if it fails.
std::optional<std::string> output_of(const Words& command);

[[noreturn]] void replace_process(const Words& command);

}  // namespace lambent::driver
