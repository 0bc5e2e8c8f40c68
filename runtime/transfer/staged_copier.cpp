#include "transfer/staged_copier.hpp"

#include "support/arithmetic.hpp"
#include "support/failure.hpp"
#include "support/parallel_copy.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <vector>

namespace lambent::detail {
namespace {

constexpr std::size_t smallest_staged_copy = std::size_t{1} << 20;
constexpr std::size_t slot_bytes = std::size_t{4} << 20;
constexpr std::size_t smallest_piece = std::size_t{512} << 10;
constexpr std::size_t slots_each_way = 3;
constexpr std::size_t sets_per_device = 4;

}  // namespace

struct StagingBuffers {
  struct Slot {
    std::byte* memory = nullptr;
    std::shared_ptr<Fence> copied = {};  // until then the device is using it
  };

  explicit StagingBuffers(std::shared_ptr<void> memory) : pinned(std::move(memory)) {
    for (std::size_t slot = 0; slot < slots_each_way; ++slot) {
      outgoing[slot].memory = static_cast<std::byte*>(pinned.get()) + 2 * slot * slot_bytes;
      incoming[slot].memory = outgoing[slot].memory + slot_bytes;
    }
  }

  // Its last uploads may still be behind their queue's kernels, for which another queue should not wait.
  bool is_free_for(const Queue& queue) const {
    return last_user == &queue || std::ranges::all_of(outgoing, [](const Slot& slot) {
             return slot.copied == nullptr || slot.copied->passed();
           });
  }

  std::shared_ptr<void> pinned;
  std::array<Slot, slots_each_way> outgoing;
  std::array<Slot, slots_each_way> incoming;
  std::size_t next_outgoing = 0;
  const Queue* last_user = nullptr;
  std::unique_ptr<Stream> upload_stream;
  std::unique_ptr<Stream> download_stream;
};

namespace {

class StagingStore {
 public:
  static StagingStore& all() {
    static StagingStore& store = *new StagingStore;
    return store;
  }

  // Null if all are in use, or no memory can be pinned.
  std::unique_ptr<StagingBuffers> borrow(const Queue& queue) {
    const std::lock_guard lock(mutex_);
    Shelf& shelf = shelves_[queue.accelerator];
    const auto found =
        std::find_if(shelf.idle.begin(), shelf.idle.end(),
                     [&](const std::unique_ptr<StagingBuffers>& buffers) { return buffers->is_free_for(queue); });
    if (found != shelf.idle.end()) {
      std::unique_ptr<StagingBuffers> buffers = std::move(*found);
      shelf.idle.erase(found);
      return buffers;
    }
    if (shelf.made == sets_per_device) return nullptr;
    shelf.idle.reserve(sets_per_device);
    std::shared_ptr<void> pinned = queue.accelerator->allocate_pinned(2 * slots_each_way * slot_bytes);
    if (pinned == nullptr) return nullptr;
    ++shelf.made;
    return std::make_unique<StagingBuffers>(std::move(pinned));
  }

  void give_back(const Queue& queue, std::unique_ptr<StagingBuffers> buffers) {
    const std::lock_guard lock(mutex_);
    buffers->last_user = &queue;
    shelves_[queue.accelerator].idle.push_back(std::move(buffers));
  }

 private:
  struct Shelf {
    std::vector<std::unique_ptr<StagingBuffers>> idle;
    std::size_t made = 0;
  };

  std::mutex mutex_;
  std::map<const Accelerator*, Shelf> shelves_;
};

}  // namespace

bool StagedCopier::pays(const Queue& queue, std::size_t bytes) {
  return queue.stages_copies && bytes >= smallest_staged_copy;
}

StagedCopier::StagedCopier(Queue& queue, std::size_t total_bytes)
    : queue_(queue),
      staging_buffers_(StagingStore::all().borrow(queue)),
      upload_stream_(&queue.stream()),
      download_stream_(&queue.stream()),
      // Nothing overlaps the host's work on the first piece, or the device's on the last.
      piece_bytes_(std::clamp(round_down(total_bytes / 8, smallest_piece), smallest_piece, slot_bytes)) {}

// It delegates, so that the destructor returns the buffers if this throws.
StagedCopier::StagedCopier(Queue& queue, std::size_t total_bytes, bool beside_kernels)
    : StagedCopier(queue, total_bytes) {
  if (staging_buffers_ == nullptr || !beside_kernels || !queue.accelerator->streams_may_share_memory()) return;
  for (std::unique_ptr<Stream>* own : {&staging_buffers_->upload_stream, &staging_buffers_->download_stream}) {
    if (*own == nullptr) *own = queue.accelerator->open_stream(tracing());
  }
  upload_stream_ = staging_buffers_->upload_stream.get();
  download_stream_ = staging_buffers_->download_stream.get();
  upload_stream_->wait_for(*queue.stream().add_fence());
}

StagedCopier::~StagedCopier() {
  if (staging_buffers_ == nullptr) return;
  // After an error, copies may still be using the slots and the device's memory.
  if (!downloads_.empty()) ignoring_errors([&] { download_stream_->synchronize(); });
  if (upload_stream_ != &queue_.stream() || std::uncaught_exceptions() != 0)
    ignoring_errors([&] { upload_stream_->synchronize(); });
  StagingStore::all().give_back(queue_, std::move(staging_buffers_));
}

void StagedCopier::upload(DeviceAddress to, const void* from, std::size_t bytes, const char* subject) {
  for (std::size_t done = 0; done < bytes; done += piece_bytes_) {
    const std::size_t piece = std::min(piece_bytes_, bytes - done);
    StagingBuffers::Slot& slot = staging_buffers_->outgoing[staging_buffers_->next_outgoing++ % slots_each_way];
    if (slot.copied != nullptr) slot.copied->wait();
    copy_in_parallel(slot.memory, static_cast<const std::byte*>(from) + done, piece);
    {
      const Activity activity("upload", subject, piece);
      const FencedCopy copy = upload_stream_->fenced_upload(to + done, slot.memory, piece, tracing());
      last_upload_ = slot.copied = copy.end;
      queue_.accounting.trace_copy(
          copy.timing, activity,
          upload_stream_ != &queue_.stream() ? Accounting::Row::uploads : Accounting::Row::queue);
    }
    deliver_download(/*may_wait=*/false);
  }
}

void StagedCopier::order_queue_after_uploads() {
  if (last_upload_ != nullptr && upload_stream_ != &queue_.stream()) queue_.stream().wait_for(*last_upload_);
  last_upload_ = nullptr;
}

void StagedCopier::download(void* to, DeviceAddress from, std::size_t bytes, const char* subject,
                            const std::shared_ptr<Selection>& selection) {
  if (bytes == 0) return;
  std::shared_ptr<Fence> after = download_stream_ != &queue_.stream() ? queue_.stream().add_fence() : nullptr;
  for (std::size_t done = 0; done < bytes; done += piece_bytes_) {
    downloads_.push_back({static_cast<std::byte*>(to) + done, from + done, std::min(piece_bytes_, bytes - done),
                          subject, std::exchange(after, nullptr), selection});
  }
  start_downloads();
}

void StagedCopier::finish_downloads(std::size_t count) {
  while (oldest_download_slot_ < count && deliver_download(/*may_wait=*/true)) {
  }
}

void StagedCopier::start_downloads() {
  for (; downloads_started_ < std::min(downloads_.size(), slots_each_way); ++downloads_started_) {
    const Download& piece = downloads_[downloads_started_];
    StagingBuffers::Slot& slot =
        staging_buffers_->incoming[(oldest_download_slot_ + downloads_started_) % slots_each_way];
    if (piece.after != nullptr) download_stream_->wait_for(*piece.after);
    const Activity activity("download", piece.subject, piece.bytes);
    const FencedCopy copy = download_stream_->fenced_download(slot.memory, piece.from, piece.bytes, tracing());
    slot.copied = copy.end;
    queue_.accounting.trace_copy(
        copy.timing, activity,
        download_stream_ != &queue_.stream() ? Accounting::Row::downloads : Accounting::Row::queue);
  }
}

bool StagedCopier::deliver_download(bool may_wait) {
  if (downloads_.empty()) return false;
  const StagingBuffers::Slot& slot = staging_buffers_->incoming[oldest_download_slot_ % slots_each_way];
  if (!may_wait && !slot.copied->passed()) return false;
  slot.copied->wait();
  if (const Download& piece = downloads_.front(); piece.selection == nullptr) {
    copy_in_parallel(piece.to, slot.memory, piece.bytes);
  } else {
    for_bytes_in_parallel(piece.bytes, [&](std::size_t offset, std::size_t length) {
      const auto first = reinterpret_cast<std::uintptr_t>(piece.to + offset);
      piece.selection->deliver({first, first + length}, slot.memory + offset);
    });
  }
  downloads_.pop_front();
  ++oldest_download_slot_;
  --downloads_started_;
  start_downloads();
  return true;
}

}  // namespace lambent::detail
