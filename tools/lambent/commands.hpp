// The subcommands of `lambent`. Each prints to standard output, and throws std::runtime_error with a message for the
// user.
#pragma once

#include <string>
#include <vector>

namespace lambent::tool {

void list_devices(bool as_json);

// All devices if `ids` is empty. Returns whether each that was tested passed.
bool test_devices(const std::vector<std::string>& ids);

enum class Target { all, ptx, opencl };

void show_kernels(const std::string& path, Target target);

}  // namespace lambent::tool
