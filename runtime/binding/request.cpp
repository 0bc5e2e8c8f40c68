#include "binding/request.hpp"

#include "observe/log.hpp"
#include "support/failure.hpp"

#include <atomic>

namespace lambent::detail {
namespace {

void check_version(const kernel_descriptor& descriptor) {
  if (descriptor.version == descriptor_version) return;
  fail<usage_error>(
      "this kernel was compiled by another release of Lambent, in format version {}, and the runtime library reads "
      "version {}; rebuild "
      "the program with the lambent-c++ that belongs to this library",
      descriptor.version, descriptor_version);
}

void check_host_may_stand_in(const Device& device, bool named) {
  if (device.backend == backend::host) return;
  if (named) {
    fail<unsupported_error>(
        "this file was compiled without Lambent's plugin, so its kernels cannot run on {}; compile it with "
        "lambent-c++, or choose the device host",
        device.id);
  }
  static std::atomic_flag warned;
  if (warned.test_and_set()) return;
  print_message(CallSite::lead(fmt::format(
      "warning: this file was compiled without Lambent's plugin, so its kernels run on host, one item after another, "
      "and not on {}; compile it with lambent-c++, or set LAMBENT_DEVICE=host",
      device.id)));
}

}  // namespace

Extents check_range(const launch_request& request) {
  const Extents extents = check_extents({request.extents, request.dimensions}, "range");
  if (request.index_limits == nullptr) return extents;
  for (std::size_t dimension = 0; dimension < extents.dimensions; ++dimension) {
    if (static_cast<std::uint64_t>(extents.sizes[dimension]) <= request.index_limits[dimension]) continue;
    fail<usage_error>(
        "the range's extent {} does not fit the body's index type, whose largest value is {}; declare the index as "
        "std::int64_t",
        extents.sizes[dimension], request.index_limits[dimension]);
  }
  return extents;
}

void check_descriptor(const kernel_descriptor* descriptor, const Device& device, bool named) {
  if (descriptor != nullptr) {
    check_version(*descriptor);
  } else {
    check_host_may_stand_in(device, named);
  }
}

}  // namespace lambent::detail
