// `opencl:N`: owns one device's context and memory.
#pragma once

#include "backends/backend.hpp"
#include "backends/opencl/driver.hpp"
#include "backends/opencl/kernel.hpp"

#include <memory>
#include <string>

namespace lambent::detail::opencl {

struct Candidate {
  cl_platform_id platform;
  cl_device_id handle;
  cl_device_type type;
  device_info info;
  Capabilities capabilities;
};

std::unique_ptr<Device> make_device(std::string id, const Candidate& candidate);

}  // namespace lambent::detail::opencl
