// One launch on several devices, each of which runs a slice of the first dimension on a thread of its own.
#pragma once

#include "launch/held_buffers.hpp"
#include "placement/host_regions.hpp"
#include "queue/queue.hpp"

#include <atomic>
#include <vector>

namespace lambent::detail {

// Whether one device can run half of the items without touching what the other half writes.
bool can_share(const HostRegions& regions);

class SharedLaunch {
 public:
  // Builds the kernel for each device. Every part that runs after the first adds to `extra_launches`.
  SharedLaunch(std::span<Queue* const> queues, const HostRegions& regions, std::atomic<std::uint64_t>& extra_launches);

  // A device that lacks something that the kernel needs is left out, unless all do.
  const std::vector<bool>& able() const { return able_; }
  // Waits for the end, and returns each device's items a second.
  std::vector<double> run(ItemSlice items, const std::vector<double>& shares);
  // Of all that has run.
  std::vector<double> shares() const;

 private:
  struct Member {
    Queue* queue;
    std::optional<std::vector<DeviceAddress>> addresses = {};  // once the buffers are ready there
    std::int64_t rows_done = 0;
  };

  std::vector<bool> load_kernels();
  void prepare_buffers(Member& member);
  void run_part(Member& member, ItemSlice items, bool feeds_a_gpu);

  const HostRegions& regions_;
  std::vector<Member> members_;
  std::vector<bool> able_;
  HeldBuffers buffers_;
  std::atomic<std::uint64_t>& extra_launches_;
  bool has_started_ = false;
};

}  // namespace lambent::detail
