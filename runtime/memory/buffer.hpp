// The state behind lambent::buffer: which copies of the elements are current, and what work is using each.
#pragma once

#include "memory/range_directory.hpp"
#include "queue/host_memory.hpp"
#include "queue/pool.hpp"
#include "queue/queue.hpp"
#include "transfer/pinned_memory.hpp"

#include <lambent/detail/buffer_runtime.hpp>

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

namespace lambent::detail {

class Distribution;

// `overwrite` replaces every element, so the old ones need not move.
enum class Use { read, write, overwrite };

// The methods need `mutex`. A launch holds it from preparing the buffer until its use is recorded, which is what puts
// work on one buffer in the order of submission.
class Buffer : public buffer_state {
 public:
  Buffer(std::size_t bytes, initial_contents contents) : host(bytes), contents_(contents), directory_(range()) {}
  ~Buffer();

  const HostMemory host;
  std::atomic<std::size_t> references = 1;
  std::mutex mutex;
  std::atomic<int> recordings = 0;  // that hold its addresses
  int open_read_views = 0;
  int open_write_views = 0;
  std::shared_ptr<Distribution> distribution;  // if it is one rank's part of an mpi::array

  HostRange range() const { return range_at(host.data(), host.size()); }
  // Grows whenever the elements may have changed.
  std::uint64_t version() const { return version_; }

  // Another reference. Needs no lock.
  std::shared_ptr<Buffer> share();

  // Throws usage_error if the use would make a view stale, or miss what is written through one.
  void check_views(Use use, const char* name, const Device& device) const;

  // Whether any use on the host can start without a copy, a wait or a refusal.
  bool is_free_on_host() const {
    return is_current(RangeDirectory::host) && replicas_.empty() && tasks_.empty() &&
           open_read_views + open_write_views == 0;
  }
  // On return the host's elements may be used.
  void prepare_on_host(Use use, CopyReason reason) { prepare_on_host(use, reason, range()); }
  void prepare_on_host(Use use, CopyReason reason, HostRange part);
  // Whether that would neither copy nor outdate anything.
  bool is_ready_on_host(Use use, HostRange part) const {
    return use == Use::read ? directory_.is_current(RangeDirectory::host, part)
                            : directory_.is_stale(~RangeDirectory::host, part);
  }
  // For the work on devices that has written it.
  void wait_for_writes() const;
  // Lets element access skip the lock until other work uses the buffer.
  void allow_inline_access();
  void forbid_inline_access();

  struct Prepared {
    DeviceAddress address;
    std::shared_ptr<Timing> upload_timing;
  };
  // The device's elements may be used by the queue's next work. No contents are given up until record_use.
  Prepared prepare_on_device(Queue& queue, Use use, CopyReason reason, bool wants_timing = false);
  void record_use(const Mark& work, Use use);
  // For work whose launch threw, and that may have run or not.
  void record_failed_use(const Mark& work, Use use);
  // The user has the address of the device's copy, which must therefore stay.
  void pin_on(const Accelerator& device) { find_replica(&device)->is_pinned = true; }

  // By the clock of the device's pool. Empty unless there is a copy that could be evicted.
  std::optional<std::uint64_t> last_use_on(const Accelerator& device);
  // Returns the bytes that it gave back.
  std::size_t evict_from(const Accelerator& device);

  // Until the task ends, uses that conflict with its own wait for it on the host.
  void add_task(std::shared_ptr<Task> task, Use use);
  void await_tasks(Use use) {
    if (!tasks_.empty()) await_listed_tasks(use);
  }

  struct Started {
    Mark end;
    std::shared_ptr<Timing> timing;
  };
  // To an accelerator.
  Started prefetch(Queue& queue, CopyReason reason);
  // From wherever the newest elements are, through `asked` if they are on its device.
  std::shared_ptr<PinnedMemory> snapshot(Queue& asked, std::size_t offset, std::size_t bytes, CopyReason reason);

 private:
  struct TaskUse {
    std::shared_ptr<Task> task;
    Use use;
    const Accelerator* uploads_to = nullptr;
  };

  // The copy on one device. Its marks are all on that device.
  struct Replica {
    const Accelerator* device;
    MemoryPool* pool;
    Block block;
    RangeDirectory::Copies copy;
    bool is_pinned = false;
    std::uint64_t last_use = 0;
    Mark written = {};
    Mark uploaded = {};  // until then the host's elements are being read
    std::vector<Mark> reads = {};
  };

  void await_listed_tasks(Use use);
  Replica* find_replica(const Accelerator* device);
  Replica& replica_for(Queue& queue, const char* name);
  const Replica& replica_among(RangeDirectory::Copies copies) const;
  const Replica& newest_replica() const;
  bool is_current(RangeDirectory::Copies copies) const { return directory_.is_current(copies, range()); }
  Started upload_on_thread(Queue& queue, CopyReason reason);
  static void give_back(Replica& replica);
  void update_host(CopyReason reason) { update_host(reason, range()); }
  void update_host(CopyReason reason, HostRange part);
  void wait_for_uploads();
  void note_written(RangeDirectory::Copies copy, HostRange part);

  initial_contents contents_;  // `copied` once anything has been written
  std::uint64_t version_ = 0;
  RangeDirectory directory_;
  bool is_listed_ = false;  // for eviction
  std::vector<Replica> replicas_;
  std::vector<TaskUse> tasks_;
};

// While one lives, element access on this thread is a kernel's on `host`, whose buffers the launch has prepared.
class KernelAccessScope {
 public:
  KernelAccessScope() { ++depth_; }
  KernelAccessScope(const KernelAccessScope&) = delete;
  KernelAccessScope& operator=(const KernelAccessScope&) = delete;
  ~KernelAccessScope() { --depth_; }

  static bool active() { return depth_ != 0; }

 private:
  static inline constinit thread_local int depth_ = 0;
};

}  // namespace lambent::detail
