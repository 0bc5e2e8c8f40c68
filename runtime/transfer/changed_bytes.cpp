#include "transfer/changed_bytes.hpp"

#include "support/failure.hpp"
#include "support/parallel_copy.hpp"
#include "transfer/pinned_memory.hpp"
#include "transfer/staged_copier.hpp"
#include "transfer/store_changes.hpp"
#include "transfer/xor_kernel.hpp"

namespace lambent::detail {
namespace {

// From here on, fresh pages cost more than the copy.
constexpr std::size_t large_copy_bytes = std::size_t{1} << 20;

// The upload is made from the kept bytes, so the two agree even while another thread changes its own.
class ChangesSeenOnHost final : public Selection {
 public:
  ChangesSeenOnHost(Queue& queue, HostRange range, bool in_words)
      : queue_(queue), first_(range.begin), in_words_(in_words) {
    if (range.size() < large_copy_bytes) {
      small_ = std::make_unique_for_overwrite<std::byte[]>(range.size());
    } else {
      large_.emplace(queue.device.info.is_gpu ? nullptr : queue.accelerator, range.size());
    }
  }
  ~ChangesSeenOnHost() override {
    if (std::uncaught_exceptions() != 0) ignoring_errors([&] { queue_.finish(); });
  }

  const void* before_upload(HostRange part) override {
    if (StagedCopier::pays(queue_, part.size())) {
      copy_in_parallel(kept(part), part.data(), part.size());
    } else {
      std::memcpy(kept(part), part.data(), part.size());
    }
    return kept(part);
  }
  void deliver(HostRange part, const std::byte* arrived) const override {
    store_changes(part, kept(part), arrived, in_words_);
  }

 private:
  std::byte* kept(HostRange part) const {
    return (large_ ? static_cast<std::byte*>(large_->data()) : small_.get()) + (part.begin - first_);
  }

  Queue& queue_;
  std::uintptr_t first_;
  bool in_words_;
  std::unique_ptr<std::byte[]> small_;
  std::optional<PinnedMemory> large_;
};

// What comes back is the exclusive or of the old and the new bytes, so no more cross the link than for a plain copy.
class ChangesSeenOnDevice final : public Selection {
 public:
  ChangesSeenOnDevice(Queue& queue, const HostCopy& upload, DeviceAddress memory, bool in_words)
      : kernel_(queue),
        kept_{upload.range, memory + upload.address.offset % XorKernel::word_bytes, {}},
        in_words_(in_words) {}

  void after_upload(HostRange part, DeviceAddress address) override {
    kernel_.copy(kept_.address_of(part), address, part.size());
  }
  DeviceAddress before_download(HostRange part, DeviceAddress address) override {
    kernel_.flip(kept_.address_of(part), address, part.size());
    return kept_.address_of(part);
  }
  void deliver(HostRange part, const std::byte* arrived) const override { store_flips(part, arrived, in_words_); }

 private:
  XorKernel kernel_;
  HostCopy kept_;
  bool in_words_;
};

}  // namespace

std::shared_ptr<Selection> select_changed_bytes(Queue& queue, const HostCopy& upload, bool in_words,
                                                const SpareMemory& spare) {
  if (queue.device.info.is_gpu && upload.range.size() >= large_copy_bytes) {
    if (const std::optional<DeviceAddress> memory = spare(upload.range.size() + 2 * XorKernel::word_bytes))
      return std::make_shared<ChangesSeenOnDevice>(queue, upload, *memory, in_words);
  }
  return std::make_shared<ChangesSeenOnHost>(queue, upload.range, in_words);
}

}  // namespace lambent::detail
