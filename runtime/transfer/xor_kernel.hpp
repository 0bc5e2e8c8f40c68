// The runtime's one kernel of its own, which works on bytes in a GPU's memory.
#pragma once

#include "queue/queue.hpp"

namespace lambent::detail {

// Both addresses of a call lie equally far into a word. Bytes outside the range keep their values.
class XorKernel {
 public:
  static constexpr std::size_t word_bytes = 8;

  explicit XorKernel(Queue& queue);

  void copy(DeviceAddress to, DeviceAddress from, std::size_t bytes);
  // to ^= from
  void flip(DeviceAddress to, DeviceAddress from, std::size_t bytes) { launch(to, from, bytes, /*keeps=*/true); }

 private:
  void launch(DeviceAddress to, DeviceAddress from, std::size_t bytes, bool keeps);

  Queue& queue_;
  LoadedKernel& loaded_;
};

}  // namespace lambent::detail
