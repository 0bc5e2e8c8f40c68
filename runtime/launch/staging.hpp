// Carries one launch's host arrays and fault record to an accelerator and back.
#pragma once

#include "launch/arena.hpp"
#include "launch/arguments.hpp"
#include "launch/report.hpp"
#include "memory/pool.hpp"

#include <optional>
#include <span>

namespace lambent::detail {

struct HostCopy {
  HostRange range;
  DeviceAddress address;
  CopyReason reason;

  DeviceAddress address_of(HostRange part) const { return address + (part.begin - range.begin); }
};

class Staging {
 public:
  Staging(const Arguments& arguments, Queue& queue, const KernelCall& call);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  // What `place` finds must travel. None overlaps another in its direction.
  ScratchVector<HostCopy> uploads;
  ScratchVector<HostCopy> downloads;

  // Sets the addresses of the arrays that are not buffers.
  void place(std::span<DeviceAddress> addresses);
  DeviceAddress add_report(Report& report);

  void upload();
  // Brings the results back and waits for them. Does nothing, and so does not wait, if nothing was staged.
  void collect();

 private:
  // Arrays that overlap on the host form one region, and so overlap on the device.
  struct Region {
    HostRange range;
    const BoundArray* first;
    Block block = {};
    std::size_t padding = 0;

    DeviceAddress address_of(std::uintptr_t host_address) const;
  };

  void place_arena(std::span<DeviceAddress> addresses);
  void list_downloads(const Region& region);

  const Arguments& arguments_;
  Queue& queue_;
  Scratch& scratch_;
  ScratchVector<Region> regions_;
  std::optional<Arena> arena_;  // instead of the regions, if there are nested arrays
  Block arena_block_;
  Report* report_ = nullptr;
  Block report_block_;
  bool in_flight_ = false;
};

}  // namespace lambent::detail
