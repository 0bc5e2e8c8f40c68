// Moves ordinary host memory at the speed of the link. A device reads and writes only pinned memory, and pinning a
// whole array costs more than copying it, so the array passes piece by piece through a few pinned staging buffers: the
// host's threads fill or empty one while the device works on the others.
#pragma once

#include "transfer/selection.hpp"

#include <deque>
#include <memory>

namespace lambent::detail {

struct StagingBuffers;

// Borrows a set of staging buffers for some copies of one queue.
class StagedCopier {
 public:
  // Whether staging beats the driver's own way with ordinary memory.
  static bool pays(const Queue& queue, std::size_t bytes);

  // With `beside_kernels` the copies may go on streams of their own; they still follow the queue's work so far.
  StagedCopier(Queue& queue, std::size_t total_bytes, bool beside_kernels);
  StagedCopier(const StagedCopier&) = delete;
  StagedCopier& operator=(const StagedCopier&) = delete;
  ~StagedCopier();

  // False if no set is to be had.
  explicit operator bool() const { return staging_buffers_ != nullptr; }

  // On return the host's bytes have been read. Meanwhile, downloads go on.
  void upload(DeviceAddress to, const void* from, std::size_t bytes, const char* subject);
  // Makes the queue's later work follow the uploads.
  void order_queue_after_uploads();

  // Follows the queue's work so far. The bytes are in place after `finish_downloads`.
  void download(void* to, DeviceAddress from, std::size_t bytes, const char* subject,
                const std::shared_ptr<Selection>& selection = {});
  // With `count`, only those that had been asked for when `downloads_so_far` gave it.
  void finish_downloads(std::size_t count = SIZE_MAX);
  std::size_t downloads_so_far() const { return oldest_download_slot_ + downloads_.size(); }

 private:
  StagedCopier(Queue& queue, std::size_t total_bytes);

  struct Download {
    std::byte* to;
    DeviceAddress from;
    std::size_t bytes;
    const char* subject;
    std::shared_ptr<Fence> after;
    std::shared_ptr<Selection> selection;
  };

  void start_downloads();
  // Returns false if none is in flight, or the oldest has not arrived and `may_wait` is false.
  bool deliver_download(bool may_wait);

  Queue& queue_;
  std::unique_ptr<StagingBuffers> staging_buffers_;
  Stream* upload_stream_;
  Stream* download_stream_;
  std::size_t piece_bytes_;
  std::shared_ptr<Fence> last_upload_;
  std::deque<Download> downloads_;  // pieces, the oldest first
  std::size_t downloads_started_ = 0;
  std::size_t oldest_download_slot_ = 0;
};

}  // namespace lambent::detail
