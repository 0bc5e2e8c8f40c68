#include "memory/eviction.hpp"

#include "memory/buffer.hpp"

#include <pthread.h>

#include <unordered_set>

namespace lambent::detail {
namespace {

struct ListedBuffers {
  static ListedBuffers& all() {
    static ListedBuffers& listed = *new ListedBuffers;
    return listed;
  }

  std::vector<std::shared_ptr<Buffer>> share_the_living() {
    std::vector<std::shared_ptr<Buffer>> living;  // outlasts the lock, which a dying buffer needs
    const std::lock_guard lock(mutex);
    for (Buffer* buffer : buffers) {
      std::size_t count = buffer->references;
      while (count != 0 && !buffer->references.compare_exchange_weak(count, count + 1)) {
      }
      if (count != 0) living.emplace_back(buffer, lambent_buffer_release);
    }
    return living;
  }

  std::mutex mutex;
  std::unordered_set<Buffer*> buffers;
};

// Unlike std::mutex::try_lock, this is defined for a mutex that the thread holds already.
std::unique_lock<std::mutex> lock_if_idle(Buffer& buffer) {
  if (pthread_mutex_trylock(buffer.mutex.native_handle()) != 0) return {};
  return {buffer.mutex, std::adopt_lock};
}

constinit std::atomic<void (*)(const Accelerator&, EvictionOrder&)> list_idle_arrays = nullptr;

// What was used longest ago goes first. The caller may hold the locks of some buffers, which then stay.
bool evict_idle(const Accelerator& device, std::size_t bytes) {
  const std::vector<std::shared_ptr<Buffer>> living = ListedBuffers::all().share_the_living();
  EvictionOrder order;
  for (const std::shared_ptr<Buffer>& buffer : living) {
    const std::unique_lock lock = lock_if_idle(*buffer);
    if (const auto used = lock ? buffer->last_use_on(device) : std::nullopt) {
      order.emplace(*used, [&] {
        const std::unique_lock again = lock_if_idle(*buffer);
        return again ? buffer->evict_from(device) : 0;
      });
    }
  }
  if (const auto list = list_idle_arrays.load()) list(device, order);
  std::size_t freed = 0;
  for (const auto& [used, evict] : order) {
    freed += evict();
    if (freed >= bytes) break;
  }
  return freed != 0;
}

}  // namespace

void evict_also(void (*list_idle)(const Accelerator&, EvictionOrder&)) {
  list_idle_arrays = list_idle;
  MemoryPool::evictor = evict_idle;
}

void list_for_eviction(Buffer& buffer) {
  MemoryPool::evictor = evict_idle;
  const std::lock_guard lock(ListedBuffers::all().mutex);
  ListedBuffers::all().buffers.insert(&buffer);
}

void unlist_for_eviction(Buffer& buffer) {
  const std::lock_guard lock(ListedBuffers::all().mutex);
  ListedBuffers::all().buffers.erase(&buffer);
}

}  // namespace lambent::detail
