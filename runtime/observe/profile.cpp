#include "observe/profile.hpp"

#include "observe/log.hpp"
#include "support/failure.hpp"

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>

namespace lambent::detail {
namespace {

using Rows = std::map<std::pair<std::string, std::string>, Counters>;  // by place and device

std::mutex rows_mutex;
Rows* rows = nullptr;

// A library's destructor runs after the program's own, whose launches thus count too.
[[gnu::destructor]] void print_profile() {
  const std::lock_guard lock(rows_mutex);
  if (rows == nullptr) return;
  std::multimap<double, const Rows::value_type*, std::greater<>> slowest_first;
  for (const auto& row : *rows) slowest_first.emplace(row.second.kernel_seconds, &row);

  std::string table = fmt::format("profile\n{:>9} {:>12} {:>12} {:>16} {:>16}  {:<9} {}", "launches", "total ms",
                                  "mean ms", "bytes to device", "bytes to host", "device", "place");
  for (const auto& [seconds, row] : slowest_first) {
    const auto& [place, device] = row->first;
    const Counters& counters = row->second;
    const std::uint64_t launches = counters.launches;
    const double total = seconds * 1e3;
    table += fmt::format("\n{:>9} {:>12.3f} {:>12.3f} {:>16} {:>16}  {:<9} {}", launches, total,
                         launches != 0 ? total / static_cast<double>(launches) : 0.0, counters.bytes_to_device.load(),
                         counters.bytes_to_host.load(), device, place.empty() ? "(element access on the host)" : place);
  }
  print_message(table);
}

}  // namespace

Counters* profile_row(const std::string& device) {
  if (!logs(Topic::profile)) return nullptr;
  const std::lock_guard lock(rows_mutex);
  if (rows == nullptr) rows = new Rows;
  return &(*rows)[{CallSite::place(), device}];
}

}  // namespace lambent::detail
