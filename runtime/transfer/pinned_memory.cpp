#include "transfer/pinned_memory.hpp"

#include "backends/unloading.hpp"
#include "queue/host_memory.hpp"
#include "support/arithmetic.hpp"
#include "support/failure.hpp"

#include <algorithm>
#include <bit>
#include <list>
#include <mutex>

namespace lambent::detail {
namespace {

constexpr std::size_t max_idle_pieces = 64;
constexpr std::size_t max_idle_bytes = std::size_t{1} << 30;
constexpr std::size_t page_size = 4096;

class IdlePinnedMemory {
 public:
  struct Entry {
    Accelerator* device;
    std::size_t capacity;
    std::shared_ptr<void> memory;
    Mark arrival;
  };

  static IdlePinnedMemory& all() {
    static IdlePinnedMemory& idle = *new IdlePinnedMemory;
    return idle;
  }

  std::shared_ptr<void> take(const Accelerator* device, std::size_t capacity) {
    const std::lock_guard lock(mutex_);
    const auto found = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& entry) {
      return entry.device == device && entry.capacity == capacity && entry.arrival.passed();
    });
    return found != entries_.end() ? remove(found) : nullptr;
  }

  void give_back(Entry entry) {
    const std::lock_guard lock(mutex_);
    bytes_ += entry.capacity;
    entries_.push_back(std::move(entry));
    while (entries_.size() > max_idle_pieces || bytes_ > max_idle_bytes) {
      entries_.front().arrival.wait();
      remove(entries_.begin());
    }
  }

 private:
  std::shared_ptr<void> remove(std::list<Entry>::iterator entry) {
    std::shared_ptr<void> memory = std::move(entry->memory);
    bytes_ -= entry->capacity;
    entries_.erase(entry);
    return memory;
  }

  std::mutex mutex_;
  std::list<Entry> entries_;  // the oldest first
  std::size_t bytes_ = 0;
};

}  // namespace

PinnedMemory::PinnedMemory(Accelerator* device, std::size_t bytes)
    : capacity_(round_up(bytes, std::max(std::bit_floor(bytes) / 8, page_size))) {
  if (device != nullptr) {
    memory_ = IdlePinnedMemory::all().take(device, capacity_);
    if (memory_ == nullptr) memory_ = device->allocate_pinned(capacity_);
  }
  if (memory_ != nullptr) {
    pinned_for_ = device;
  } else {
    const auto ordinary = std::make_shared<HostMemory>(bytes);
    memory_ = {ordinary, ordinary->data()};
  }
}

PinnedMemory::~PinnedMemory() {
  if (drivers_unloading()) return;
  ignoring_errors([&] {
    if (pinned_for_ == nullptr) return arrival.wait();
    if (arrival.passed()) arrival = {};  // which would keep its queue alive
    IdlePinnedMemory::all().give_back({pinned_for_, capacity_, std::move(memory_), std::move(arrival)});
  });
}

}  // namespace lambent::detail
