// The places where a kernel can run.
#pragma once

#include <lambent/detail/linkage.hpp>

#include <array>
#include <cstddef>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

namespace lambent {

namespace detail {
class Device;
}

enum class backend { cuda, opencl, cpu, host };

struct device_info {
  std::string name;
  std::string vendor;
  std::string version;
  std::string driver_version;
  std::string language_version;  // on `cpu`, the instruction set in use
  int clock_mhz = 0;             // 0 if unknown
  int compute_units = 0;
  std::size_t global_memory_bytes = 0;
  std::size_t local_memory_bytes = 0;
  std::size_t constant_memory_bytes = 0;
  std::size_t max_allocation_bytes = 0;
  int max_group_size = 0;
  std::array<int, 3> max_group_extent{};  // the last is the fastest
  bool has_double = false;
  bool is_gpu = false;
};

class LAMBENT_API device {
 public:
  // The first that is present of LAMBENT_DEVICE's list, or else of CUDA, an OpenCL GPU or accelerator, and `cpu`.
  static device best(std::source_location where = std::source_location::current());
  // "opencl" means "opencl:0".
  static device find(std::string_view id, std::source_location where = std::source_location::current());

  std::string id() const;
  lambent::backend backend() const;
  const device_info& info() const;

  friend bool operator==(const device& left, const device& right) { return left.state_ == right.state_; }

 private:
  friend detail::access;
  device(detail::Device& state, bool named) : state_(&state), named_(named) {}

  detail::Device* state_;
  bool named_;  // by the program or by LAMBENT_DEVICE, rather than the default choice
};

// Every device that is present, whatever LAMBENT_DEVICE says: CUDA, OpenCL (GPUs first), `cpu`, `host`.
LAMBENT_API std::vector<device> devices();

}  // namespace lambent
