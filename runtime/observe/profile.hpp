// The table that LAMBENT_LOG=profile prints at exit: one row for each line of the user's source and device.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

namespace lambent::detail {

struct Counters {
  std::atomic<std::uint64_t> launches = 0;
  std::atomic<std::uint64_t> bytes_to_device = 0;
  std::atomic<std::uint64_t> bytes_to_host = 0;
  std::atomic<double> kernel_seconds = 0;
};

// The row of the call that this thread is serving, or null if no profile was asked for. Rows are never freed.
Counters* profile_row(const std::string& device);

}  // namespace lambent::detail
