// Reads a compiled file.
#pragma once

#include <string>

namespace lambent::tool {

// Throws unless the file is a whole ELF file or archive.
std::string read_binary_file(const std::string& path);

}  // namespace lambent::tool
