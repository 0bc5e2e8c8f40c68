// A driver may have thread-local objects, as Oclgrind has. Destructors and exit handlers can run after a thread has
// destroyed those, and a call would then use freed memory. Another thread makes such calls.
#pragma once

#include "support/shared_library.hpp"

#include <future>

namespace lambent::detail::opencl {

class ThreadEnd {
 public:
  static bool has_come() { return has_come_; }

  // After a call, so that this object is younger than the driver's, and dies before them.
  static void watch() { static thread_local const ThreadEnd end; }

  ~ThreadEnd() { has_come_ = true; }

 private:
  static inline constinit thread_local bool has_come_ = false;
};

template <class Function>
class DriverCall;

template <class Result, class... Parameters>
class DriverCall<Result(Parameters...)> {
 public:
  DriverCall(SharedLibrary::Symbol symbol) : function_(symbol) {}

  Result operator()(Parameters... arguments) const {
    if (ThreadEnd::has_come()) [[unlikely]]
      return std::async(std::launch::async | std::launch::deferred, function_, arguments...).get();
    const Result result = function_(arguments...);
    ThreadEnd::watch();
    return result;
  }

 private:
  Result (*function_)(Parameters...);
};

}  // namespace lambent::detail::opencl
