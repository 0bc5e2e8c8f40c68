// Launches for programs that never mention Lambent, which can do without any that is refused.
#include "api/launch.hpp"
#include "observe/log.hpp"
#include "replay/recording.hpp"
#include "residency/host_code.hpp"
#include "support/failure.hpp"

#include <lambent/detail/offload.hpp>
#include <lambent/detail/openmp/launch.hpp>

#include <array>
#include <cstdlib>

extern "C" [[gnu::weak]] void kmp_set_blocktime(int milliseconds);

namespace lambent::detail {
namespace {

// After a region, libomp's threads spin for 200 ms, on the cores that `cpu` needs.
void shorten_spinning() {
  static constinit thread_local bool is_done = false;
  if (std::exchange(is_done, true) || kmp_set_blocktime == nullptr) return;
  if (std::getenv("KMP_BLOCKTIME") == nullptr && std::getenv("OMP_WAIT_POLICY") == nullptr) kmp_set_blocktime(1);
}

}  // namespace

extern "C" void lambent_rule(kernel_rule, const char*) noexcept {}

// A recording would put the work off, and an item on `host` must not launch.
bool may_offload() noexcept { return Recording::active() == nullptr && !CallSite::is_open(); }

void note_refusal() noexcept {
  const auto explain = [](const error& cause) {
    log(Topic::launches, "{}; it runs on the host's threads", cause.what());
  };
  try {
    throw;
  } catch (const usage_error& cause) {
    explain(cause);
  } catch (const unsupported_error& cause) {
    explain(cause);
  } catch (const build_error& cause) {
    explain(cause);
  } catch (const out_of_memory& cause) {
    explain(cause);
  } catch (...) {
    std::terminate();  // as after an exception on those threads. It prints the message
  }
}

bool launch_loop(const loop_request& loop) noexcept {
  const void* caller = outermost_caller(__builtin_return_address(0));
  if (!may_offload()) return false;
  shorten_spinning();
  std::array<extent, 3> extents{};
  for (std::size_t dimension = 0; dimension < loop.dimensions; ++dimension)
    extents[dimension].value = loop.counts[dimension];
  launch_request request{loop.descriptor, loop.body, loop.run_row, extents.data(), nullptr, loop.dimensions, {}};
  request.needs_proof = loop.needs_proof;
  try {
    const queue& queue = default_queue({});
    const CallSite site(loop.descriptor->file, loop.descriptor->line);
    launch_for(caller, queue, request);
    return true;
  } catch (...) {
    note_refusal();
    return false;
  }
}

}  // namespace lambent::detail
