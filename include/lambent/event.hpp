// A point in a queue's work.
#pragma once

#include <lambent/detail/linkage.hpp>

#include <chrono>
#include <cstdint>
#include <memory>
#include <source_location>

namespace lambent {

namespace detail {
class Queue;
class Task;
class Timing;
}  // namespace detail

// A default-constructed event is ready.
class LAMBENT_API event {
 public:
  // In the library, since their atomic counts would look like a signal to another thread, and bring arrays back.
  event() noexcept;
  event(const event& other) noexcept;
  event(event&& other) noexcept;
  event& operator=(const event& other) noexcept;
  event& operator=(event&& other) noexcept;
  ~event();

  void wait(std::source_location where = std::source_location::current()) const;
  bool ready(std::source_location where = std::source_location::current()) const;
  // Waits, then gives the device's time for the work. The queue must have been made with lambent::profiling.
  std::chrono::duration<double> elapsed(std::source_location where = std::source_location::current()) const;

 private:
  friend detail::access;

  std::shared_ptr<detail::Queue> queue_;
  std::uint64_t ticket_ = 0;
  std::shared_ptr<detail::Task> task_;
  std::shared_ptr<detail::Timing> timing_;
};

}  // namespace lambent
