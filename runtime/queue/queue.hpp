// The state behind lambent::queue. Work is numbered with tickets, so that knowing what has finished costs no driver
// event: a fence is added to the stream only when somebody asks about a ticket.
#pragma once

#include "backends/backend.hpp"
#include "queue/accounting.hpp"
#include "queue/task.hpp"

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

namespace lambent::detail {

class MemoryPool;
class Queue;
class MultiDevice;

// A point in a queue's work. Without a queue, one that has passed.
struct Mark {
  std::shared_ptr<Queue> queue = {};
  std::uint64_t ticket = 0;
  std::shared_ptr<Task> task = {};  // if there is one, the point is its end

  bool passed() const;
  void wait() const;
  bool operator==(const Mark&) const = default;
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
  const bool timed;  // for `profiling`, LAMBENT_LOG or LAMBENT_TRACE
  const bool stages_copies;
  Accounting accounting;
  std::unique_ptr<const queue> alternative;   // on `cpu`, for a default queue that chooses between that and a GPU
  std::shared_ptr<MultiDevice> multi_device;  // null unless the user listed more devices

  Stream& stream() { return *stream_; }
  MemoryPool& pool() { return *pool_; }
  void* expose_stream();
  // Device memory that the queue's kernels use one after another. It starts as zeros. The first call must not be made
  // while launches are being captured.
  DeviceAddress workspace();
  static constexpr std::size_t workspace_bytes = 64 << 10;

  // The point after all that has been given to the stream.
  Mark mark() { return {shared_from_this(), ++issued_}; }
  // The same, for a point that others will wait for without waiting for the work after it.
  Mark fenced_mark();
  // Makes later work follow the task, and returns its end.
  Mark follow(const std::shared_ptr<Task>& task);

  // Makes later work follow `earlier`, without blocking.
  void order_after(const Mark& earlier);
  // Must precede new work. Blocks for tasks and the marks of other devices, for which a driver cannot wait.
  void await_host_side();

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

  void await_later(const Mark& earlier);
  TicketFence fence_after(std::uint64_t ticket);
  TicketFence first_fence_after(std::uint64_t ticket) const;  // needs fence_mutex_; may find none
  void note_passed(std::uint64_t ticket);
  bool known_passed(std::uint64_t ticket) const { return stream_ == nullptr || ticket <= passed_; }

  std::unique_ptr<Stream> stream_;
  MemoryPool* pool_ = nullptr;
  std::mutex workspace_mutex_;
  void* workspace_ = nullptr;
  std::atomic<std::uint64_t> issued_ = 0;
  std::atomic<std::uint64_t> passed_ = 0;
  std::atomic<bool> exposed_ = false;  // the user may be adding work that has no ticket

  std::mutex fence_mutex_;
  std::deque<TicketFence> fences_;  // the oldest first

  std::mutex awaited_mutex_;
  std::vector<Mark> awaited_;
  std::atomic<bool> awaits_ = false;
};

}  // namespace lambent::detail
