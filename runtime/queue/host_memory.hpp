// A buffer's zeroed elements on the host. Large ones take no physical memory until they are touched, so a buffer that
// lives on a device costs the host only addresses.
#pragma once

#include <cstddef>

namespace lambent::detail {

class HostMemory {
 public:
  // Huge pages would defeat one of which only a few places are used.
  enum Density { dense, sparse };

  explicit HostMemory(std::size_t bytes, Density density = dense);
  HostMemory(const HostMemory&) = delete;
  HostMemory& operator=(const HostMemory&) = delete;
  ~HostMemory();

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }

 private:
  std::byte* data_;
  std::size_t size_;
};

}  // namespace lambent::detail
