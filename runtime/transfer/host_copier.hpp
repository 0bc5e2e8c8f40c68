// Makes the copies of a launch's host arrays, whole or in parts.
#pragma once

#include "transfer/ring.hpp"
#include "transfer/selection.hpp"

#include <optional>
#include <vector>

namespace lambent::detail {

// A copy is counted with its first part.
class HostCopier {
 public:
  // `bytes` is about what the copies come to. With `beside_kernels`, more kernels follow before they are waited for.
  HostCopier(Queue& queue, std::size_t bytes, bool beside_kernels);

  bool has_ring() const { return ring_.has_value(); }

  void upload(const HostCopy& copy, HostRange part);
  // Comes between uploads and the kernel that needs them.
  void end_uploads();

  // The bytes are in place after `finish_downloads`, once the queue has been waited for too.
  void download(const HostCopy& copy, HostRange part);
  // As for RingCopier.
  void finish_downloads(std::size_t count = SIZE_MAX);
  std::size_t downloads_so_far() const { return ring_ ? ring_->downloads_so_far() : 0; }

 private:
  bool takes_ring(HostRange part) const { return ring_ && (beside_kernels_ || RingCopier::pays(queue_, part.size())); }
  bool work_in_place(HostRange part, DeviceAddress address, CopyReason reason, bool overwrites,
                     const std::function<void(HostRange, std::byte*)>& work);
  void download_selected(const HostCopy& copy, HostRange part, DeviceAddress from);

  Queue& queue_;
  bool beside_kernels_;
  std::optional<RingCopier> ring_;
  std::vector<HostCopy> arriving_;  // parts with a selection, since the last end_uploads
};

}  // namespace lambent::detail
