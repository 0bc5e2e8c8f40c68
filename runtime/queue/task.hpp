// Work that a thread of its own carries on after the user's call has returned.
#pragma once

#include "backends/backend.hpp"
#include "support/forks.hpp"

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>

namespace lambent::detail {

class Task final : public Timing {
 public:
  // `work` returns the device's time. It must leave nothing in flight, and lock no buffer.
  static std::shared_ptr<Task> start(std::function<double()> work);
  ~Task() override;

  bool known() override;
  // The first caller gets what the work threw.
  double wait_for_seconds() override;

  // Leaves what the work threw to others. Returns whether it succeeded.
  bool join();

  // At exit. Work that could be cancelled should end once `winding_down`.
  static void finish_all();
  static bool winding_down();

 private:
  ProcessMark process_;
  std::atomic<bool> done_ = false;
  bool succeeded_ = false;
  double seconds_ = 0;
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
};

}  // namespace lambent::detail
