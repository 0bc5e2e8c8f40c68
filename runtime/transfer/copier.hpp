// Every copy of the user's data between the host and a device passes through here: a launch's arrays, buffers, halos.
#pragma once

#include "transfer/selection.hpp"
#include "transfer/staged_copier.hpp"

#include <optional>
#include <vector>

namespace lambent::detail {

class Copier {
 public:
  // For ordinary memory, of which a large copy holds up the caller. `bytes` is about what the copies come to. With
  // `beside_kernels`, more kernels follow before they are waited for.
  Copier(Queue& queue, std::size_t bytes, bool beside_kernels = false);
  // Leaves every copy to the driver, and returns at once. With a stream `beside` the queue's, the caller must order the
  // two.
  static Copier for_pinned_memory(Queue& queue, Stream* beside = nullptr) { return {queue, beside}; }

  bool is_staged() const { return staged_.has_value(); }

  // A timing comes only from a queue that profiles, and for a copy that the driver makes in one piece.
  std::shared_ptr<Timing> upload(const HostCopy& copy, bool wants_timing = false);
  // Comes between uploads that have a selection or run beside kernels, and the kernel that needs them.
  void end_uploads();

  // The bytes are in place after `finish_downloads`, once the queue has been waited for too.
  void download(const HostCopy& copy);
  // As for StagedCopier.
  void finish_downloads(std::size_t count = SIZE_MAX);
  std::size_t downloads_so_far() const { return staged_ ? staged_->downloads_so_far() : 0; }

 private:
  Copier(Queue& queue, Stream* beside) : queue_(queue), beside_kernels_(true), beside_(beside) {}

  bool stages(const HostCopy& copy) const {
    return staged_ && (beside_kernels_ || StagedCopier::pays(queue_, copy.range.size()));
  }
  Stream& stream() const { return beside_ != nullptr ? *beside_ : queue_.stream(); }
  bool work_in_place(const HostCopy& copy, DeviceAddress address, bool overwrites,
                     const std::function<void(HostRange, std::byte*)>& work);
  void download_selected(const HostCopy& copy, DeviceAddress from);
  void download_bytes(void* to, DeviceAddress from, std::size_t bytes, const char* subject, bool is_awaited);

  Queue& queue_;
  bool beside_kernels_;
  Stream* beside_ = nullptr;
  std::optional<StagedCopier> staged_;
  std::vector<HostCopy> arriving_;  // those with a selection, since the last end_uploads
};

}  // namespace lambent::detail
