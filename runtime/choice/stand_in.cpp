#include "choice/stand_in.hpp"

#include "backends/registry.hpp"
#include "observe/log.hpp"
#include "queue/handles.hpp"

#include <mutex>
#include <set>

namespace lambent::detail {

const queue& stand_in_for(Queue& asked, const needs_host_memory& reason) {
  log(Topic::launches, "{}; it runs on cpu", reason.what());
  if (asked.alternative == nullptr && !logs(Topic::launches)) {
    static std::mutex mutex;
    static auto& warned = *new std::set<std::string>;
    if (const std::lock_guard lock(mutex); warned.insert(reason.what()).second)
      print_message(fmt::format("warning: {}; until then it runs on cpu", reason.what()));
  }
  asked.await_host_side();
  asked.drain();
  if (asked.alternative != nullptr) return *asked.alternative;
  const device cpu = access::make_device(*discovered(backend::cpu).devices.front(), /*named=*/false);
  static const queue &plain = *new queue(cpu), &timed = *new queue(cpu, profiling);
  return asked.timed ? timed : plain;
}

}  // namespace lambent::detail
