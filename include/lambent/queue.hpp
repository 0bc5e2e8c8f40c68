// An ordered sequence of work on one device, or on several that share each launch.
#pragma once

#include <lambent/detail/linkage.hpp>
#include <lambent/device.hpp>
#include <lambent/event.hpp>

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <source_location>
#include <vector>

namespace lambent {

struct profiling_t {
  explicit profiling_t() = default;
};
inline constexpr profiling_t profiling{};

struct queue_stats {
  std::uint64_t launches = 0;  // of ranges that were not empty
  std::uint64_t bytes_to_device = 0;
  std::uint64_t bytes_to_host = 0;
  std::chrono::duration<double> kernel_time{};  // needs profiling
};

// A shared handle, safe across threads.
class LAMBENT_API queue {
 public:
  explicit queue(const lambent::device& device, std::source_location where = std::source_location::current());
  queue(const lambent::device& device, profiling_t, std::source_location where = std::source_location::current());
  // A launch over host arrays is split among the devices by their measured speed. All else runs on the first.
  explicit queue(std::initializer_list<lambent::device> devices,
                 std::source_location where = std::source_location::current());
  explicit queue(const std::vector<lambent::device>& devices,
                 std::source_location where = std::source_location::current());
  queue(const std::vector<lambent::device>& devices, profiling_t,
        std::source_location where = std::source_location::current());
  // Moving copies, so that a handle is never empty. These are in the library for the same reason as an event's.
  queue(const queue& other) noexcept;
  queue& operator=(const queue& other) noexcept;
  ~queue();

  // The first, if there are several.
  lambent::device device() const;
  std::vector<lambent::device> devices() const;
  // The fraction of the last launch's items that each of those ran.
  std::vector<double> shares() const;
  void wait(std::source_location where = std::source_location::current()) const;
  // Orders later work after the event, without blocking the caller.
  void wait_for(const event& earlier, std::source_location where = std::source_location::current()) const;
  // With profiling, waits for the launches whose time it reports.
  queue_stats stats() const;
  // The CUstream or cl_command_queue; null on `cpu` and `host`.
  void* native() const;

  friend bool operator==(const queue& left, const queue& right) { return left.state_ == right.state_; }

 private:
  friend detail::access;

  std::shared_ptr<detail::Queue> state_;
};

// On device::best(). Unless LAMBENT_DEVICE names a device, it runs work over host arrays on `cpu` where that is faster.
LAMBENT_API queue& default_queue(std::source_location where = std::source_location::current());

}  // namespace lambent
