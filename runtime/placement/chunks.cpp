#include "placement/chunks.hpp"

#include "placement/chunk_plan.hpp"
#include "placement/no_room.hpp"
#include "support/arithmetic.hpp"

namespace lambent::detail {
namespace {

class ChunkedParts final : public Parts {
 public:
  ChunkedParts(Queue& queue, const HostRegions& regions, Placement& placement)
      : Parts(queue), regions_(regions), placement_(placement), plan_(regions, queue.device.info) {
    take_memory();
    bytes_ = chunking_.slot_bytes * count();
  }

  std::size_t count() const override { return chunking_.chunks.size(); }
  const char* manner() const override { return ", in chunks that fit the device"; }

  ItemSlice prepare(std::size_t part, HostCopies& copies, Scratch& scratch) override {
    Slot& slot = slots_[part % slots_.size()];
    settle(slot);
    const ItemSlice items = chunking_.chunks[part];
    DeviceAddress memory = slot.memory;
    std::size_t spare_taken = 0;
    const SpareMemory spare = [&](std::size_t bytes) { return take_spare(slot, spare_taken, bytes); };
    for (const ChunkPlan::Need& need : plan_.needs) {
      if (need.stays) continue;
      const Mapping mapping(regions_, *need.region, items, scratch);
      mapping.place(queue_, memory, spare, placement_.addresses, copies);
      memory = memory + round_up(mapping.bytes(), Mapping::alignment);
      // What this chunk shares with an earlier one must be back on the host first.
      for (Slot& other : slots_) {
        if (any_overlap(other.written, mapping.use.touched)) settle(other);
      }
      slot.written.insert(slot.written.end(), mapping.use.written.begin(), mapping.use.written.end());
    }
    return items;
  }

  void note_started(std::size_t part) override {
    Slot& slot = slots_[part % slots_.size()];
    slot.done = queue_.fenced_mark();
    slot.staged_downloads = copier().downloads_so_far();
  }

 private:
  // With what its last chunk may still be doing.
  struct Slot {
    DeviceAddress memory;
    std::optional<DeviceAddress> spare = {};  // as large again, once a chunk has asked for it
    Mark done = {};
    std::size_t staged_downloads = 0;
    std::vector<ArrayPart> written = {};
  };

  // What is really free shows only by trying, since other programs and pinned buffers have their share.
  void take_memory() {
    const std::size_t capacity = queue_.device.info.global_memory_bytes;
    if (plan_.staying_bytes() >= capacity) fail_for_lack_of_room(queue_, regions_, plan_);
    for (std::size_t room = (capacity - plan_.staying_bytes()) / 8 * 7;;) {
      std::optional<Chunking> chunking = plan_.cut(room);
      if (!chunking) fail_for_lack_of_room(queue_, regions_, plan_);
      chunking_ = std::move(*chunking);
      try {
        return take_blocks();
      } catch (const out_of_memory&) {
        placement_.clear();
        slots_.clear();
        room = chunking_.slots * chunking_.slot_bytes / 2;
      }
    }
  }

  void take_blocks() {
    std::vector<std::pair<Mapping, DeviceAddress>> staying;
    for (const ChunkPlan::Need& need : plan_.needs) {
      if (!need.stays) continue;
      staying.emplace_back(Mapping(regions_, *need.region, regions_.call.items(), regions_.call.scratch),
                           placement_.take(need.bytes, need.region->name));
    }
    while (slots_.size() < chunking_.slots) slots_.push_back({placement_.take(chunking_.slot_bytes, "a chunk")});
    for (const auto& [mapping, memory] : staying) placement_.place(mapping, memory);
  }

  std::optional<DeviceAddress> take_spare(Slot& slot, std::size_t& taken, std::size_t bytes) {
    const std::size_t capacity = chunking_.slot_bytes + plan_.needs.size() * Mapping::alignment;
    if (!slot.spare) slot.spare = placement_.take_if_free(capacity);
    if (!slot.spare || taken + bytes > capacity) return std::nullopt;
    return *slot.spare + std::exchange(taken, taken + round_up(bytes, Mapping::alignment));
  }

  void settle(Slot& slot) {
    copier().finish_downloads(slot.staged_downloads);
    slot.done.wait();
    slot.written.clear();
  }

  const HostRegions& regions_;
  Placement& placement_;
  ChunkPlan plan_;
  Chunking chunking_{};
  std::vector<Slot> slots_;
};

}  // namespace

std::unique_ptr<Parts> cut_into_chunks(Queue& queue, const HostRegions& regions, Placement& placement) {
  return std::make_unique<ChunkedParts>(queue, regions, placement);
}

}  // namespace lambent::detail
