#include "queue/exit.hpp"

#include "backends/unloading.hpp"
#include "support/failure.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <mutex>
#include <vector>

namespace lambent::detail {
namespace {

struct OpenQueues {
  std::mutex mutex;
  std::vector<std::weak_ptr<Queue>> queues;
};

OpenQueues& open_queues() {
  static OpenQueues& open = *new OpenQueues;
  return open;
}

void finish_open_queues() {
  OpenQueues& open = open_queues();
  if (drivers_unloading()) return;
  Task::finish_all();
  std::unique_lock lock(open.mutex);
  const std::vector<std::weak_ptr<Queue>> queues = open.queues;
  lock.unlock();
  for (const std::weak_ptr<Queue>& candidate : queues) {
    if (const std::shared_ptr<Queue> queue = candidate.lock()) ignoring_errors([&] { queue->drain(); });
  }
}

// exit() destroys its thread's thread-local objects before anything else. That is the only moment that is sure to
// precede the destructors which a driver registers late, such as when it first compiles.
struct AtThreadExit {
  ~AtThreadExit() { finish_open_queues(); }
};

[[gnu::constructor]] void prepare_for_exit() {
  before_drivers_unload = finish_open_queues;
  if (syscall(SYS_gettid) == getpid()) {
    thread_local const AtThreadExit at_exit;
  }
}

}  // namespace

void finish_at_exit(const std::shared_ptr<Queue>& queue) {
  OpenQueues& open = open_queues();
  const std::lock_guard lock(open.mutex);
  std::erase_if(open.queues, [](const std::weak_ptr<Queue>& candidate) { return candidate.expired(); });
  open.queues.push_back(queue);
}

}  // namespace lambent::detail
