// Host memory in which a snapshot lands. A GPU writes only to pinned memory without holding up the caller, and pinning
// is slow, so that memory is reused.
#pragma once

#include "queue.hpp"

#include <cstddef>
#include <memory>

namespace lambent::detail {

class Landing {
 public:
  // Without a device, ordinary memory.
  Landing(Accelerator* device, std::size_t bytes);
  Landing(const Landing&) = delete;
  Landing& operator=(const Landing&) = delete;
  ~Landing();

  void* data() const { return memory_.get(); }

  Mark arrival;  // until then the device is writing

 private:
  std::shared_ptr<void> memory_;
  Accelerator* pinned_for_ = nullptr;
  std::size_t capacity_;
};

}  // namespace lambent::detail
