#include "queue/queue.hpp"

#include "backends/unloading.hpp"
#include "observe/log.hpp"
#include "queue/pool.hpp"
#include "support/failure.hpp"
#include "support/parallel_copy.hpp"

#include <algorithm>

namespace lambent::detail {

bool Mark::passed() const {
  if (task != nullptr) return task->known();
  return queue == nullptr || queue->passed(ticket);
}

void Mark::wait() const {
  if (task != nullptr) {
    task->wait_for_seconds();
  } else if (queue != nullptr) {
    queue->wait(ticket);
  }
}

Queue::Queue(Device& device, bool device_named, bool profiling)
    : device(device),
      accelerator(dynamic_cast<Accelerator*>(&device)),
      device_named(device_named),
      profiling(profiling),
      timed(logs(Topic::profile) || tracing() || profiling),
      stages_copies(accelerator != nullptr && copy_threads(device.info.is_gpu) != 0),
      accounting(device) {
  if (accelerator == nullptr) return;
  stream_ = accelerator->open_stream(timed);
  pool_ = &MemoryPool::of(*accelerator);
}

Queue::~Queue() {
  if (drivers_unloading()) return;
  ignoring_errors([&] { drain(); });
  if (workspace_ != nullptr) ignoring_errors([&] { accelerator->deallocate(workspace_); });
}

DeviceAddress Queue::workspace() {
  const std::lock_guard lock(workspace_mutex_);
  if (workspace_ != nullptr) return {workspace_};
  std::unique_ptr<void, std::function<void(void*)>> memory(nullptr,
                                                           [&](void* unused) { accelerator->deallocate(unused); });
  while (memory.reset(accelerator->allocate(workspace_bytes)), memory == nullptr) {
    if (!pool_->make_room(workspace_bytes))
      fail<out_of_memory>("{} has no room for the {} bytes in which a kernel combines its updates", device.id,
                          workspace_bytes);
  }
  stream_->zero({memory.get()}, workspace_bytes);
  return {workspace_ = memory.release()};
}

void* Queue::expose_stream() {
  if (stream_ == nullptr) return nullptr;
  await_host_side();
  exposed_ = true;
  return stream_->native();
}

Mark Queue::fenced_mark() {
  Mark point = mark();
  if (stream_ != nullptr) fence_after(point.ticket);
  return point;
}

Mark Queue::follow(const std::shared_ptr<Task>& task) {
  await_later({.task = task});
  return {shared_from_this(), 0, task};
}

void Queue::await_later(const Mark& earlier) {
  const std::lock_guard lock(awaited_mutex_);
  awaited_.push_back(earlier);
  awaits_ = true;
}

void Queue::order_after(const Mark& earlier) {
  if (earlier.task != nullptr) return await_later({.task = earlier.task});
  Queue* other = earlier.queue.get();
  if (other == nullptr || other == this || other->stream_ == nullptr) return;
  if (&other->device != &device) {
    await_later(earlier);
  } else if (other->exposed_) {
    stream_->wait_for(*other->stream_->add_fence());
  } else if (!other->known_passed(earlier.ticket)) {
    stream_->wait_for(*other->fence_after(earlier.ticket).fence);
  }
}

void Queue::await_host_side() {
  // A mark stays listed during the wait, so that other threads wait too, and the lock is free for wait_for.
  while (awaits_) {
    std::unique_lock lock(awaited_mutex_);
    if (awaited_.empty()) return;
    const Mark oldest = awaited_.front();
    lock.unlock();
    oldest.wait();
    lock.lock();
    std::erase_if(awaited_, [&](const Mark& listed) { return listed == oldest; });
    awaits_ = !awaited_.empty();
  }
}

bool Queue::passed(std::uint64_t ticket) {
  if (known_passed(ticket)) return true;
  const TicketFence after = fence_after(ticket);
  if (after.fence->passed()) note_passed(after.ticket);
  return known_passed(ticket);
}

void Queue::wait(std::uint64_t ticket) {
  if (known_passed(ticket)) return;
  std::unique_lock lock(fence_mutex_);
  const TicketFence after = first_fence_after(ticket);
  lock.unlock();
  if (after.fence == nullptr) return finish();
  after.fence->wait();
  note_passed(after.ticket);
}

void Queue::finish() {
  if (stream_ == nullptr) return;
  const std::uint64_t ticket = issued_;
  stream_->synchronize();
  note_passed(ticket);
}

void Queue::drain() {
  if (exposed_ || !known_passed(issued_)) finish();
  accounting.settle();
}

Queue::TicketFence Queue::fence_after(std::uint64_t ticket) {
  const std::lock_guard lock(fence_mutex_);
  if (TicketFence after = first_fence_after(ticket); after.fence != nullptr) return after;
  while (!fences_.empty() && (known_passed(fences_.front().ticket) || fences_.front().fence->passed())) {
    note_passed(fences_.front().ticket);
    fences_.pop_front();
  }
  const std::uint64_t covered = issued_;  // read first: the fence must follow the work of every ticket it claims
  fences_.push_back({stream_->add_fence(), covered});
  return fences_.back();
}

Queue::TicketFence Queue::first_fence_after(std::uint64_t ticket) const {
  const auto found = std::ranges::lower_bound(fences_, ticket, {}, &TicketFence::ticket);
  return found != fences_.end() ? *found : TicketFence{};
}

void Queue::note_passed(std::uint64_t ticket) {
  std::uint64_t known = passed_;
  while (known < ticket && !passed_.compare_exchange_weak(known, ticket)) {
  }
}

}  // namespace lambent::detail
