#include "backends/targets.hpp"

#include "support/failure.hpp"

#include <lambent/detail/targets.hpp>

#include <atomic>

namespace lambent::detail {
namespace {

constinit std::atomic<std::uint32_t> common_targets = for_all;

}  // namespace

bool note_file_targets(std::uint32_t targets) noexcept { return (common_targets &= targets) != 0; }

bool every_file_targets(backend kind) {
  static constexpr std::uint32_t targets[] = {for_cuda, for_opencl, for_cpu};
  return kind == backend::host || (common_targets & targets[static_cast<int>(kind)]) != 0;
}

void fail_for_target(std::string_view device, std::string_view target) {
  fail<unsupported_error>(
      "this kernel has no code for {}; add {} to the --targets of its file, or choose another device", device, target);
}

}  // namespace lambent::detail
