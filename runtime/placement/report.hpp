// What a kernel leaves in its fault_record: text to print, and perhaps a fault.
#pragma once

#include "queue/queue.hpp"

#include <lambent/detail/checks.hpp>
#include <lambent/error.hpp>

#include <array>
#include <vector>

namespace lambent::detail {

struct ItemFailure : kernel_error {
  using kernel_error::kernel_error;

  std::array<std::int64_t, 3> index{};
};

// The record and the words that follow it, in host memory.
class Report {
 public:
  explicit Report(const kernel_descriptor& descriptor);

  static constexpr std::size_t most_bytes = bounds_record_offset(true) + sizeof(bounds_record);

  // On the device. The words need no zeroing.
  std::size_t bytes() const;
  fault_record& record() {
    return storage_ != nullptr ? *reinterpret_cast<fault_record*>(storage_.get()) : short_.record;
  }
  // Waits for the queue, and brings back the record that its kernel left at `address`.
  void fetch(Queue& queue, DeviceAddress address);

  // Prints, and then throws kernel_error if an item failed.
  void deliver(const Device& device);

 private:
  // Those that the record says are in use.
  std::span<std::uint64_t> words();
  bounds_record& bounds() {
    return storage_ != nullptr ? *reinterpret_cast<bounds_record*>(&storage_[bounds_record_offset(true) / 8])
                               : short_.bounds;
  }
  void print(const Device& device);

  const kernel_descriptor& descriptor_;
  struct {
    fault_record record;
    bounds_record bounds;
  } short_{};
  std::unique_ptr<std::uint64_t[]> storage_;  // only for a kernel that prints
};

}  // namespace lambent::detail
