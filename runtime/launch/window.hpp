// The stretch of a region that some items need, as it lies on a device.
#pragma once

#include "launch/reach.hpp"
#include "meter.hpp"

namespace lambent::detail {

struct HostCopy {
  HostRange range;
  DeviceAddress address;
  CopyReason reason;

  DeviceAddress address_of(HostRange part) const { return address + (part.begin - range.begin); }
};

// None overlaps another in its direction.
struct HostCopies {
  explicit HostCopies(Scratch& scratch)
      : uploads(scratch.vector<HostCopy>(0)), downloads(scratch.vector<HostCopy>(0)) {}

  ScratchVector<HostCopy> uploads;
  ScratchVector<HostCopy> downloads;
};

class Window {
 public:
  // Of the memory that a window is given.
  static constexpr std::size_t alignment = 256;

  Window(const Reach& reach, const Region& region, ItemSlice items, Scratch& scratch);

  const Region& region;
  RegionUse use;

  std::size_t bytes() const { return std::max<std::size_t>(padding_ + range_.size(), 1); }
  // Sets the addresses of the region's arrays, and adds the copies that the items need.
  void place(DeviceAddress memory, std::span<DeviceAddress> addresses, HostCopies& copies) const;

 private:
  const Arguments& arguments_;
  HostRange range_;
  std::size_t padding_;
};

}  // namespace lambent::detail
