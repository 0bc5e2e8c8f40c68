// Counts and logs a queue's work, for queue::stats and LAMBENT_LOG.
#pragma once

#include "backends/backend.hpp"
#include "profile.hpp"

#include <lambent/queue.hpp>

#include <deque>
#include <memory>
#include <mutex>

namespace lambent::detail {

// What is copied and why, for the log: "prices", "the kernel reads it".
struct CopyReason {
  const char* subject;
  const char* cause;
};

class Meter {
 public:
  explicit Meter(const Device& device) : device_(device) {}

  void count_launch(const std::shared_ptr<Timing>& timing);
  void count_upload(std::size_t bytes, CopyReason reason);
  void count_download(std::size_t bytes, CopyReason reason);

  // Waits for the launches whose time is not yet known.
  void settle();
  queue_stats stats();

 private:
  struct RunningLaunch {
    std::shared_ptr<Timing> timing;
    Counters* profile;
  };

  void settle_oldest();
  void count_copy(std::atomic<std::uint64_t> Counters::* counter, const char* direction, std::size_t bytes,
                  CopyReason reason);

  const Device& device_;
  Counters totals_;
  std::mutex running_mutex_;
  std::deque<RunningLaunch> running_;
};

}  // namespace lambent::detail
