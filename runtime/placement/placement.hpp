// Gives one launch's host arrays and fault record their places on an accelerator, and carries them there and back.
#pragma once

#include "placement/arena.hpp"
#include "placement/parts.hpp"
#include "placement/report.hpp"
#include "queue/pool.hpp"

#include <optional>
#include <span>

namespace lambent::detail {

class Placement {
 public:
  // Measures what the items use.
  Placement(Queue& queue, const KernelCall& call, const Arguments& arguments, std::span<DeviceAddress> addresses,
            ResidentArrays& resident);
  Placement(const Placement&) = delete;
  Placement& operator=(const Placement&) = delete;
  ~Placement();

  // The call's. Those of the arrays that are not buffers are set here.
  const std::span<DeviceAddress> addresses;

  DeviceAddress place_report(Report& report);
  // Returns the parts in which the launch must or had better run, or null for all at once. They make their own copies.
  Parts* place_arrays();
  void copy_in();
  // Waits for the results of the arrays that do not stay on the device, and so not at all if there are none.
  void copy_out();

  // For chunks. The memory is the launch's until `clear`, or the end. The first throws out_of_memory.
  DeviceAddress take(std::size_t bytes, const char* name);
  std::optional<DeviceAddress> take_if_free(std::size_t bytes);
  void place(const Mapping& mapping, DeviceAddress memory);
  void clear();

 private:
  // Does nothing, and returns false, if they do not fit at once.
  bool try_to_place_all(bool may_stay);
  void place_all(std::span<const Mapping> mappings, bool may_stay);
  void place_arena(bool may_stay);
  void give_back_blocks();

  Queue& queue_;
  ResidentArrays& resident_;
  const HostRegions regions_;
  HostCopies copies_;
  ScratchVector<Block> blocks_;
  std::shared_ptr<Arena> arena_;  // if there are nested arrays
  std::unique_ptr<Parts> parts_;
  Report* report_ = nullptr;
  Block report_block_;
  bool in_flight_ = false;
  bool has_tried_to_stay_ = false;
};

}  // namespace lambent::detail
