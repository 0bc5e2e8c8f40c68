#include "launch/streaming.hpp"

#include "launch/chunk_plan.hpp"
#include "launch/dispatch.hpp"
#include "launch/too_large.hpp"
#include "memory/ring.hpp"
#include "support/arithmetic.hpp"

namespace lambent::detail {
namespace {

class StreamedLaunch {
 public:
  StreamedLaunch(Queue& queue, const Reach& reach, Staging& staging, std::span<DeviceAddress> addresses)
      : queue_(queue), reach_(reach), staging_(staging), addresses_(addresses), plan_(reach, queue.device.info) {}

  std::shared_ptr<Timing> run(LoadedKernel& kernel) {
    take_memory();
    staging_.upload();
    if (RingCopier::pays(queue_, chunking_.slot_bytes)) {
      ring_.emplace(queue_, chunking_.slot_bytes * chunking_.chunks.size(), /*beside_kernels=*/true);
      if (!*ring_) ring_.reset();
    }
    Timings timings;
    for (std::size_t index = 0; index < chunking_.chunks.size(); ++index) {
      std::shared_ptr<Timing> timing = run_chunk(kernel, index);
      if (queue_.timed) timings.push_back(std::move(timing));
    }
    if (ring_) ring_->finish_downloads();
    return queue_.timed ? std::make_shared<TotalTiming>(std::move(timings)) : nullptr;
  }

 private:
  // With what its last chunk may still be doing.
  struct Slot {
    DeviceAddress memory;
    Mark done = {};
    std::size_t ring_downloads = 0;
    std::vector<ArrayPart> written = {};
  };

  // What is really free shows only by trying, since other programs and pinned buffers have their share.
  void take_memory() {
    const std::size_t capacity = queue_.device.info.global_memory_bytes;
    if (plan_.staying_bytes() >= capacity) fail_as_too_large(queue_, reach_, plan_);
    for (std::size_t room = (capacity - plan_.staying_bytes()) / 8 * 7;;) {
      std::optional<Chunking> chunking = plan_.cut(room);
      if (!chunking) fail_as_too_large(queue_, reach_, plan_);
      chunking_ = std::move(*chunking);
      try {
        return take_blocks();
      } catch (const out_of_memory&) {
        staging_.clear();
        slots_.clear();
        room = chunking_.slots * chunking_.slot_bytes / 2;
      }
    }
  }

  void take_blocks() {
    for (const ChunkPlan::Need& need : plan_.needs) {
      if (need.stays)
        staging_.place(Window(reach_, *need.region, reach_.call.items(), reach_.call.scratch), addresses_);
    }
    while (slots_.size() < chunking_.slots) slots_.push_back({staging_.take(chunking_.slot_bytes, "a chunk")});
  }

  std::shared_ptr<Timing> run_chunk(LoadedKernel& kernel, std::size_t index) {
    Slot& slot = slots_[index % slots_.size()];
    settle(slot);
    const ItemSlice items = chunking_.chunks[index];
    Scratch scratch;
    HostCopies copies(scratch);
    DeviceAddress memory = slot.memory;
    for (const ChunkPlan::Need& need : plan_.needs) {
      if (need.stays) continue;
      const Window window(reach_, *need.region, items, scratch);
      window.place(memory, addresses_, copies);
      memory = memory + round_up(window.bytes(), Window::alignment);
      // What this chunk shares with an earlier one must be back on the host first.
      for (Slot& other : slots_) {
        if (any_overlap(other.written, window.use.touched)) settle(other);
      }
      slot.written.insert(slot.written.end(), window.use.written.begin(), window.use.written.end());
    }

    for (const HostCopy& copy : copies.uploads) upload(copy);
    if (ring_) ring_->order_queue_after_uploads();
    std::shared_ptr<Timing> timing =
        dispatch(queue_, &kernel, reach_.call.part(items, scratch, index != 0, ", in chunks that fit the device"));
    for (const HostCopy& copy : copies.downloads) download(copy);
    slot.done = queue_.fenced_mark();
    if (ring_) slot.ring_downloads = ring_->downloads_so_far();
    return timing;
  }

  void settle(Slot& slot) {
    if (ring_) ring_->finish_downloads(slot.ring_downloads);
    slot.done.wait();
    slot.written.clear();
  }

  void upload(const HostCopy& copy) {
    if (ring_) {
      queue_.meter.count_upload(copy.range.size(), copy.reason);
      ring_->upload(copy.address, copy.range.data(), copy.range.size(), copy.reason.subject);
    } else {
      queue_.upload(copy.address, copy.range.data(), copy.range.size(), copy.reason);
    }
  }

  void download(const HostCopy& copy) {
    if (ring_) {
      queue_.meter.count_download(copy.range.size(), copy.reason);
      ring_->download(copy.range.data(), copy.address, copy.range.size(), copy.reason.subject);
    } else {
      queue_.download_directly(copy.range.data(), copy.address, copy.range.size(), copy.reason);
    }
  }

  Queue& queue_;
  const Reach& reach_;
  Staging& staging_;
  std::span<DeviceAddress> addresses_;
  ChunkPlan plan_;
  Chunking chunking_{};
  std::vector<Slot> slots_;
  std::optional<RingCopier> ring_;
};

}  // namespace

std::shared_ptr<Timing> run_streamed(Queue& queue, LoadedKernel& kernel, const Reach& reach, Staging& staging,
                                     std::span<DeviceAddress> addresses) {
  return StreamedLaunch(queue, reach, staging, addresses).run(kernel);
}

}  // namespace lambent::detail
