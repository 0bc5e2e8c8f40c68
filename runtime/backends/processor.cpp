#include "backends/processor.hpp"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <string>

namespace lambent::detail {

device_info describe_processor() {
  device_info info;
#ifdef __x86_64__
  info.version = "x86-64";
#else
  info.version = "AArch64";
#endif
  info.name = info.version + " processor";
  std::ifstream listing("/proc/cpuinfo");
  // The first processor's entry ends at a blank line.
  for (std::string line; std::getline(listing, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (colon == std::string::npos) continue;
    const std::string value = line.substr(colon + 2);
    if (line.starts_with("model name")) info.name = value;
    if (line.starts_with("vendor_id")) info.vendor = value;
    if (line.starts_with("cpu MHz")) info.clock_mhz = std::atoi(value.c_str());
  }
  info.driver_version = "Lambent " LAMBENT_VERSION;
  info.compute_units = 1;
  info.global_memory_bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  info.constant_memory_bytes = info.max_allocation_bytes = info.global_memory_bytes;
  // A processor has no such limits of its own. These are a GPU's, so that code which fits here is portable.
  info.local_memory_bytes = std::size_t{256} << 10;  // so that what fits on any GPU runs here
  info.max_group_size = 1024;
  info.max_group_extent = {64, 1024, 1024};
  info.has_double = true;
  return info;
}

}  // namespace lambent::detail
