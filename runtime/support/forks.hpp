// A child of fork has none of its parent's other threads, and so no working driver or thread pool.
#pragma once

#include <atomic>

namespace lambent::detail {

// Remembers the process that made it.
class ProcessMark {
 public:
  ProcessMark();

  bool is_inherited() const { return forks_ != all_forks_.load(std::memory_order_relaxed); }
  // Throws device_error in a child. `what` names the parent's.
  void require_own(const char* what) const {
    if (is_inherited()) fail_inherited(what);
  }

 private:
  [[noreturn]] static void fail_inherited(const char* what);

  static inline constinit std::atomic<unsigned> all_forks_ = 0;
  unsigned forks_ = all_forks_;
};

}  // namespace lambent::detail
