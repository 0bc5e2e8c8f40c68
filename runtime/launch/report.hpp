// What a kernel leaves in its fault_record: text to print, and perhaps a fault.
#pragma once

#include "backends/backend.hpp"

#include <vector>

namespace lambent::detail {

// The record and the words that follow it, in host memory.
class Report {
 public:
  explicit Report(const kernel_descriptor& descriptor);

  // On the device. The words need no zeroing.
  std::size_t bytes() const;
  fault_record& record() { return storage_ != nullptr ? *reinterpret_cast<fault_record*>(storage_.get()) : record_; }
  // Those that the record says are in use.
  std::span<std::uint64_t> words();

  // Prints, and then throws kernel_error if an item failed.
  void deliver(const Device& device);

 private:
  void print(const Device& device);

  const kernel_descriptor& descriptor_;
  fault_record record_{};
  std::unique_ptr<std::uint64_t[]> storage_;  // only for a kernel that prints
};

}  // namespace lambent::detail
