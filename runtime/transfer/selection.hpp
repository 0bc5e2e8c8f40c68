// Picks, of the bytes that come back from a device, those that the kernel wrote. The others may be another thread's,
// or read-only, and are never stored to.
#pragma once

#include "queue/queue.hpp"
#include "support/host_range.hpp"

namespace lambent::detail {

// Mapping waits for the driver twice more than a copy does.
inline constexpr std::size_t bytes_worth_mapping = std::size_t{512} << 10;

// A range may travel in parts. Each byte passes through these in this order, with the kernel in the middle.
class Selection : public Interface {
 public:
  // Returns where the part is to be sent from. Several threads may ask for different parts at once.
  virtual const void* before_upload(HostRange part) { return part.data(); }
  // The queue's next work follows the part's upload.
  virtual void after_upload(HostRange /*part*/, DeviceAddress /*address*/) {}
  // Returns where the part is to be fetched from.
  virtual DeviceAddress before_download(HostRange /*part*/, DeviceAddress address) { return address; }
  // Several threads may deliver different parts at once.
  virtual void deliver(HostRange part, const std::byte* arrived) const = 0;
};

struct HostCopy {
  HostRange range;
  DeviceAddress address;
  CopyReason reason;
  std::shared_ptr<Selection> selection = {};  // null where every byte counts
  std::size_t counted_bytes = range.size();   // a copy that travels in parts is counted with its first

  DeviceAddress address_of(HostRange part) const { return address + (part.begin - range.begin); }
  HostCopy part(HostRange some) const {
    return {some, address_of(some), reason, selection, some.begin == range.begin ? counted_bytes : 0};
  }
};

}  // namespace lambent::detail
