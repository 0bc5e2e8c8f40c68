// Where the checks in the host's code enter the runtime.
#include "residency/actions.hpp"
#include "residency/table.hpp"
#include "support/failure.hpp"

namespace lambent::detail {

// Within the runtime, this comes from a signal handler or a replaced allocator, and the table may be half changed.
extern "C" LAMBENT_API void lambent_host_check(const void* address, std::uint64_t bytes, std::uint32_t what,
                                               const char* file) noexcept {
  if (Table::own() == nullptr || CallSite::is_open()) return;
  before_host_action(static_cast<host_action>(what % (1 << action_bits)), address, bytes, file, what >> action_bits);
}

}  // namespace lambent::detail
