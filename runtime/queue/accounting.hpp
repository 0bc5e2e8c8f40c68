// Counts and logs a queue's work, for queue::stats, LAMBENT_LOG and LAMBENT_TRACE.
#pragma once

#include "backends/backend.hpp"
#include "observe/profile.hpp"
#include "observe/trace.hpp"

#include <lambent/queue.hpp>

#include <deque>
#include <memory>
#include <mutex>
#include <optional>

namespace lambent::detail {

// What is copied and why, for the log: "prices", "the kernel reads it".
struct CopyReason {
  const char* subject;
  const char* cause;
};

class Accounting {
 public:
  // Of the trace. Copies that run beside the queue's kernels have rows of their own.
  enum class Row { queue, uploads, downloads };

  explicit Accounting(const Device& device) : device_(device) {}

  void count_launches(std::uint64_t count, const std::shared_ptr<Timing>& timing, const Activity& activity);
  void count_upload(std::size_t bytes, CopyReason reason);
  void count_download(std::size_t bytes, CopyReason reason);
  void trace_copy(const std::shared_ptr<Timing>& timing, const Activity& activity, Row row = Row::queue);

  // Waits for the work whose time is not yet known.
  void settle();
  queue_stats stats();

 private:
  struct RunningWork {
    std::shared_ptr<Timing> timing;
    bool is_kernel;
    Counters* profile;
    std::optional<Track::Span> span;
    Row row = Row::queue;
  };

  void follow(RunningWork work);
  void settle_oldest();
  Track& track(Row row);
  void count_copy(std::atomic<std::uint64_t> Counters::* counter, const char* direction, std::size_t bytes,
                  CopyReason reason);

  const Device& device_;
  Counters totals_;
  std::mutex running_mutex_;
  std::deque<RunningWork> running_;
  std::optional<Track> tracks_[3];  // by Row
};

}  // namespace lambent::detail
