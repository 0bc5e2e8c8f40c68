#include "launch/streaming.hpp"

#include "launch/chunk_plan.hpp"
#include "launch/dispatch.hpp"
#include "launch/too_large.hpp"
#include "support/arithmetic.hpp"
#include "transfer/host_copier.hpp"

namespace lambent::detail {
namespace {

class StreamedLaunch {
 public:
  StreamedLaunch(Queue& queue, const Reach& reach, Staging& staging, std::span<DeviceAddress> addresses)
      : queue_(queue), reach_(reach), staging_(staging), addresses_(addresses), plan_(reach, queue.device.info) {}

  std::shared_ptr<Timing> run(LoadedKernel& kernel) {
    take_memory();
    staging_.upload();
    copier_.emplace(queue_, chunking_.slot_bytes * chunking_.chunks.size(), /*beside_kernels=*/true);
    Timings timings;
    for (std::size_t index = 0; index < chunking_.chunks.size(); ++index) {
      std::shared_ptr<Timing> timing = run_chunk(kernel, index);
      if (queue_.timed) timings.push_back(std::move(timing));
    }
    copier_->finish_downloads();
    return queue_.timed ? std::make_shared<TotalTiming>(std::move(timings)) : nullptr;
  }

 private:
  // With what its last chunk may still be doing.
  struct Slot {
    DeviceAddress memory;
    std::optional<DeviceAddress> spare = {};  // as large again, once a chunk has asked for it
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
    std::vector<std::pair<Window, DeviceAddress>> staying;
    for (const ChunkPlan::Need& need : plan_.needs) {
      if (!need.stays) continue;
      staying.emplace_back(Window(reach_, *need.region, reach_.call.items(), reach_.call.scratch),
                           staging_.take(need.bytes, need.region->name));
    }
    while (slots_.size() < chunking_.slots) slots_.push_back({staging_.take(chunking_.slot_bytes, "a chunk")});
    for (const auto& [window, memory] : staying) staging_.place(window, memory, addresses_);
  }

  std::optional<DeviceAddress> take_spare(Slot& slot, std::size_t& taken, std::size_t bytes) {
    const std::size_t capacity = chunking_.slot_bytes + plan_.needs.size() * Window::alignment;
    if (!slot.spare) slot.spare = staging_.take_if_free(capacity);
    if (!slot.spare || taken + bytes > capacity) return std::nullopt;
    return *slot.spare + std::exchange(taken, taken + round_up(bytes, Window::alignment));
  }

  std::shared_ptr<Timing> run_chunk(LoadedKernel& kernel, std::size_t index) {
    Slot& slot = slots_[index % slots_.size()];
    settle(slot);
    const ItemSlice items = chunking_.chunks[index];
    Scratch scratch;
    HostCopies copies(scratch);
    DeviceAddress memory = slot.memory;
    std::size_t spare_taken = 0;
    const SpareMemory spare = [&](std::size_t bytes) { return take_spare(slot, spare_taken, bytes); };
    for (const ChunkPlan::Need& need : plan_.needs) {
      if (need.stays) continue;
      const Window window(reach_, *need.region, items, scratch);
      window.place(queue_, memory, spare, addresses_, copies);
      memory = memory + round_up(window.bytes(), Window::alignment);
      // What this chunk shares with an earlier one must be back on the host first.
      for (Slot& other : slots_) {
        if (any_overlap(other.written, window.use.touched)) settle(other);
      }
      slot.written.insert(slot.written.end(), window.use.written.begin(), window.use.written.end());
    }

    for (const HostCopy& copy : copies.uploads) copier_->upload(copy, copy.range);
    copier_->end_uploads();
    std::shared_ptr<Timing> timing =
        dispatch(queue_, &kernel, reach_.call.part(items, scratch, index != 0, ", in chunks that fit the device"));
    for (const HostCopy& copy : copies.downloads) copier_->download(copy, copy.range);
    slot.done = queue_.fenced_mark();
    slot.ring_downloads = copier_->downloads_so_far();
    return timing;
  }

  void settle(Slot& slot) {
    copier_->finish_downloads(slot.ring_downloads);
    slot.done.wait();
    slot.written.clear();
  }

  Queue& queue_;
  const Reach& reach_;
  Staging& staging_;
  std::span<DeviceAddress> addresses_;
  ChunkPlan plan_;
  Chunking chunking_{};
  std::vector<Slot> slots_;
  std::optional<HostCopier> copier_;
};

}  // namespace

std::shared_ptr<Timing> run_streamed(Queue& queue, LoadedKernel& kernel, const Reach& reach, Staging& staging,
                                     std::span<DeviceAddress> addresses) {
  return StreamedLaunch(queue, reach, staging, addresses).run(kernel);
}

}  // namespace lambent::detail
