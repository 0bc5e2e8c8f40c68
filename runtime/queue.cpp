#include "queue.hpp"

#include "memory/pool.hpp"
#include "shutdown.hpp"
#include "support/failure.hpp"
#include "support/log.hpp"

namespace lambent::detail {

bool Mark::passed() const { return queue == nullptr || queue->passed(ticket); }

void Mark::wait() const {
  if (queue != nullptr) queue->wait(ticket);
}

Queue::Queue(Device& device, bool device_named, bool profiling)
    : device(device),
      accelerator(dynamic_cast<Accelerator*>(&device)),
      device_named(device_named),
      profiling(profiling),
      timed(logs(Topic::profile) || profiling),
      meter(device) {
  if (accelerator == nullptr) return;
  stream_ = accelerator->open_stream(timed);
  pool_ = &MemoryPool::of(*accelerator);
}

Queue::~Queue() {
  if (!drivers_unloading()) ignoring_errors([&] { drain(); });
}

void* Queue::expose_stream() {
  if (stream_ == nullptr) return nullptr;
  await_other_devices();
  exposed_ = true;
  return stream_->native();
}

std::shared_ptr<Timing> Queue::upload(DeviceAddress to, const void* from, std::size_t bytes, CopyReason reason,
                                      bool wants_timing) {
  meter.count_upload(bytes, reason);
  return stream_->upload(to, from, bytes, wants_timing && profiling);
}

void Queue::download(void* to, DeviceAddress from, std::size_t bytes, CopyReason reason) {
  meter.count_download(bytes, reason);
  stream_->download(to, from, bytes);
}

void Queue::order_after(const Mark& earlier) {
  Queue* other = earlier.queue.get();
  if (other == nullptr || other == this || other->stream_ == nullptr) return;
  if (&other->device != &device) {
    const std::lock_guard lock(awaited_mutex_);
    awaited_.push_back(earlier);
    awaits_ = true;
  } else if (other->exposed_) {
    stream_->wait_for(*other->stream_->add_fence());
  } else if (!other->known_passed(earlier.ticket)) {
    stream_->wait_for(*other->fence_after(earlier.ticket).fence);
  }
}

void Queue::await_other_devices() {
  if (!awaits_) return;
  const std::lock_guard lock(awaited_mutex_);
  for (; !awaited_.empty(); awaited_.pop_back()) awaited_.back().wait();
  awaits_ = false;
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
  const TicketFence newest = newest_fence_;
  lock.unlock();
  if (newest.ticket < ticket) return finish();
  newest.fence->wait();
  note_passed(newest.ticket);
}

void Queue::finish() {
  if (stream_ == nullptr) return;
  const std::uint64_t ticket = issued_;
  stream_->synchronize();
  note_passed(ticket);
}

void Queue::drain() {
  if (exposed_ || !known_passed(issued_)) finish();
  meter.settle();
}

Queue::TicketFence Queue::fence_after(std::uint64_t ticket) {
  const std::lock_guard lock(fence_mutex_);
  if (newest_fence_.ticket < ticket) {
    if (newest_fence_.fence != nullptr && newest_fence_.fence->passed()) note_passed(newest_fence_.ticket);
    const std::uint64_t covered = issued_;  // read first: the fence must follow the work of every ticket it claims
    newest_fence_ = {stream_->add_fence(), covered};
  }
  return newest_fence_;
}

void Queue::note_passed(std::uint64_t ticket) {
  std::uint64_t known = passed_;
  while (known < ticket && !passed_.compare_exchange_weak(known, ticket)) {
  }
}

}  // namespace lambent::detail
