// Host memory for a snapshot or a halo. A GPU writes only to pinned memory without holding up the caller, and pinning
// is slow, so that memory is reused.
#pragma once

#include "queue/queue.hpp"

#include <cstddef>
#include <memory>

namespace lambent::detail {

class PinnedMemory {
 public:
  // Without a device, ordinary memory.
  PinnedMemory(Accelerator* device, std::size_t bytes);
  PinnedMemory(const PinnedMemory&) = delete;
  PinnedMemory& operator=(const PinnedMemory&) = delete;
  ~PinnedMemory();

  void* data() const { return memory_.get(); }

  Mark arrival;  // until then the device is writing

 private:
  std::shared_ptr<void> memory_;
  Accelerator* pinned_for_ = nullptr;
  std::size_t capacity_;
};

}  // namespace lambent::detail
