// Drivers that miscompile valid OpenCL C, and how they are kept from it. docs/reference/opencl.md describes their
// faults.
#pragma once

#include <lambent/detail/descriptor.hpp>
#include <lambent/device.hpp>

#include <string>
#include <string_view>

namespace lambent::detail::opencl {

enum class Quirks { none, pocl, intel, nvidia, rusticl };

// Of a device that is a processor.
Quirks processor_quirks(const device_info& info, std::string_view extensions);

// What the driver is given of a generated kernel, with `definitions` before its text.
std::string text_for(Quirks quirks, const std::string& definitions, const opencl_code& code);
// Further options for its build, each after a space.
std::string options_for(Quirks quirks, const opencl_code& code);

// What goes before the text of a hand-written program.
const char* preamble_for_source(const device_info& info);

}  // namespace lambent::detail::opencl
