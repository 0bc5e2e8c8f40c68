#include "queue.hpp"

#include "memory/pool.hpp"
#include "shutdown.hpp"
#include "support/failure.hpp"
#include "support/log.hpp"
#include "transfer/parallel_copy.hpp"
#include "transfer/ring.hpp"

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
      copies_through_ring(accelerator != nullptr && copy_threads(device.info.is_gpu) != 0),
      meter(device) {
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

std::shared_ptr<Timing> Queue::upload(DeviceAddress to, const void* from, std::size_t bytes, CopyReason reason,
                                      bool wants_timing) {
  meter.count_upload(bytes, reason);
  if (RingCopier::pays(*this, bytes)) {
    if (RingCopier copier(*this, bytes, /*beside_kernels=*/false); copier) {
      copier.upload(to, from, bytes, reason.subject);
      return nullptr;
    }
  }
  const Activity activity("upload", reason.subject, bytes);
  std::shared_ptr<Timing> timing = stream_->upload(to, from, bytes, (wants_timing && profiling) || tracing());
  meter.trace_copy(timing, activity);
  return timing;
}

void Queue::download(void* to, DeviceAddress from, std::size_t bytes, CopyReason reason) {
  meter.count_download(bytes, reason);
  if (RingCopier::pays(*this, bytes)) {
    if (RingCopier copier(*this, bytes, /*beside_kernels=*/false); copier) {
      copier.download(to, from, bytes, reason.subject);
      return copier.finish_downloads();
    }
  }
  const Activity activity("download", reason.subject, bytes);
  meter.trace_copy(stream_->awaited_download(to, from, bytes, tracing()), activity);
}

void Queue::upload_directly(DeviceAddress to, const void* from, std::size_t bytes, CopyReason reason, Stream* beside) {
  meter.count_upload(bytes, reason);
  const Activity activity("upload", reason.subject, bytes);
  meter.trace_copy((beside != nullptr ? *beside : *stream_).upload(to, from, bytes, tracing()), activity,
                   beside != nullptr ? Meter::Row::uploads : Meter::Row::queue);
}

void Queue::download_directly(void* to, DeviceAddress from, std::size_t bytes, CopyReason reason, Stream* beside) {
  meter.count_download(bytes, reason);
  const Activity activity("download", reason.subject, bytes);
  meter.trace_copy((beside != nullptr ? *beside : *stream_).download(to, from, bytes, tracing()), activity,
                   beside != nullptr ? Meter::Row::downloads : Meter::Row::queue);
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
  meter.settle();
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
