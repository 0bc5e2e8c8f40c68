// Reads a kernel's source file, however an editor saved it.
#pragma once

#include <filesystem>
#include <string>

namespace lambent::detail {

// Without a byte order mark, and with lines that end in \n. Throws usage_error for a file that cannot be read as text.
std::string read_source_file(const std::filesystem::path& path);

}  // namespace lambent::detail
