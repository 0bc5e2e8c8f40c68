// The stretch of a region that some items need, as it lies on a device.
#pragma once

#include "placement/host_regions.hpp"
#include "placement/resident_arrays.hpp"
#include "transfer/changed_bytes.hpp"
#include "transfer/written_bytes.hpp"

namespace lambent::detail {

// None overlaps another in its direction.
struct HostCopies {
  explicit HostCopies(Scratch& scratch)
      : uploads(scratch.vector<HostCopy>(0)), downloads(scratch.vector<HostCopy>(0)) {}

  ScratchVector<HostCopy> uploads;
  ScratchVector<HostCopy> downloads;

  static std::size_t bytes_of(std::span<const HostCopy> copies) {
    std::size_t bytes = 0;
    for (const HostCopy& copy : copies) bytes += copy.range.size();
    return bytes;
  }
};

class Mapping {
 public:
  // Of the memory that a mapping is given.
  static constexpr std::size_t alignment = 256;

  // `copy` has the region already, and may make a close look at the footprints needless.
  Mapping(const HostRegions& regions, const Region& region, ItemSlice items, Scratch& scratch,
          const DeviceCopy* copy = nullptr);

  const Region& region;
  RegionUse use;

  std::size_t bytes() const { return std::max<std::size_t>(padding_ + range_.size(), 1); }
  // Sets the addresses of the region's arrays, and adds the copies that the items need.
  void place(Queue& queue, DeviceAddress memory, const SpareMemory& spare, std::span<DeviceAddress> addresses,
             HostCopies& copies) const;
  // The same in a copy that stays on the device. It makes the uploads at once, and no downloads.
  void place(DeviceCopy& copy, ResidentArrays& resident, std::span<DeviceAddress> addresses) const;
  // Whether the kernel does nothing with the region but replace the start of its arrays.
  bool is_overwritten() const;

 private:
  bool is_read() const;
  // Whether the items write every byte of `use.written`.
  bool is_filled() const;
  CopyReason reason_to_upload(const char* name) const;
  // Whether that holds for each of the region's arrays that the kernel uses.
  bool every_array(auto&& holds) const;
  // Null if only the run can tell.
  std::shared_ptr<WrittenBytes> find_written_bytes() const;
  bool writes_whole_words() const;

  const HostRegions& regions_;
  ItemSlice items_;
  HostRange range_;
  std::size_t padding_;
};

}  // namespace lambent::detail
