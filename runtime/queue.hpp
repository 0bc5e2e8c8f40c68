// The state behind lambent::queue. Work is numbered with tickets, so that knowing what has finished costs no driver
// event: a fence is added to the stream only when somebody asks about a ticket.
#pragma once

#include "backends/backend.hpp"
#include "meter.hpp"

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace lambent::detail {

class MemoryPool;
class Queue;

// A point in a queue's work. Without a queue, one that has passed.
struct Mark {
  std::shared_ptr<Queue> queue;
  std::uint64_t ticket = 0;

  bool passed() const;
  void wait() const;
};

// No lock is held across a launch, so queues that wait for each other cannot deadlock.
class Queue : public std::enable_shared_from_this<Queue> {
 public:
  Queue(Device& device, bool device_named, bool profiling);
  ~Queue();

  Device& device;
  Accelerator* const accelerator;  // null on `cpu` and `host`, which have no stream or pool either
  const bool device_named;
  const bool profiling;
  const bool timed;  // for `profiling` or for LAMBENT_LOG
  Meter meter;

  Stream& stream() { return *stream_; }
  MemoryPool& pool() { return *pool_; }
  void* expose_stream();

  std::shared_ptr<Timing> upload(DeviceAddress to, const void* from, std::size_t bytes, CopyReason reason,
                                 bool wants_timing = false);
  void download(void* to, DeviceAddress from, std::size_t bytes, CopyReason reason);

  // The point after all that has been given to the stream.
  Mark mark() { return {shared_from_this(), ++issued_}; }

  // Makes later work follow `earlier`, without blocking.
  void order_after(const Mark& earlier);
  // Must precede new work. Blocks for the marks of other devices, for which a driver cannot wait.
  void await_other_devices();

  bool passed(std::uint64_t ticket);
  void wait(std::uint64_t ticket);
  void finish();
  // Before the stream or its driver goes away.
  void drain();

 private:
  struct TicketFence {
    std::shared_ptr<Fence> fence;
    std::uint64_t ticket = 0;
  };

  TicketFence fence_after(std::uint64_t ticket);
  void note_passed(std::uint64_t ticket);
  bool known_passed(std::uint64_t ticket) const { return stream_ == nullptr || ticket <= passed_; }

  std::unique_ptr<Stream> stream_;
  MemoryPool* pool_ = nullptr;
  std::atomic<std::uint64_t> issued_ = 0;
  std::atomic<std::uint64_t> passed_ = 0;
  std::atomic<bool> exposed_ = false;  // the user may be adding work that has no ticket

  std::mutex fence_mutex_;
  TicketFence newest_fence_;

  std::mutex awaited_mutex_;
  std::vector<Mark> awaited_;
  std::atomic<bool> awaits_ = false;
};

}  // namespace lambent::detail
