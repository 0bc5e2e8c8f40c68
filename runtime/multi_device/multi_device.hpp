// What a queue on several devices adds to the queue on its first: it shares a launch's items among them all.
#pragma once

#include "binding/arguments.hpp"
#include "multi_device/speeds.hpp"
#include "queue/queue.hpp"

#include <lambent/event.hpp>

namespace lambent::detail {

class MultiDevice {
 public:
  explicit MultiDevice(std::vector<std::shared_ptr<Queue>> helpers);

  // On the devices after the first.
  const std::vector<std::shared_ptr<Queue>> helpers;

  // A call that cannot be shared runs on `first`.
  event run(Queue& first, KernelCall& call, const Arguments& arguments);

  std::vector<double> last_shares();
  queue_stats add_stats_to(queue_stats first);

 private:
  void note_shares(std::vector<double> shares);

  Speeds speeds_;
  std::atomic<std::uint64_t> extra_launches_ = 0;  // that the devices have counted for what was one
  std::mutex shares_mutex_;
  std::vector<double> last_shares_;
};

}  // namespace lambent::detail
