// Decides how host arrays that do not fit a device at once pass through it.
#pragma once

#include "placement/mapping.hpp"

#include <optional>
#include <vector>

namespace lambent::detail {

// Each chunk's mappings lie one after another in a slot, and the chunks take the slots in turn.
struct Chunking {
  std::vector<ItemSlice> chunks;
  std::size_t slots;
  std::size_t slot_bytes;
};

class ChunkPlan {
 public:
  struct Need {
    const Region* region;
    std::size_t bytes;      // for all the items
    std::size_t row_bytes;  // for the sampled row that needs most
    ItemSlice widest_row;
    bool stays;  // on the device throughout, rather than passing through the slots
  };

  ChunkPlan(const HostRegions& regions, const device_info& device);

  std::vector<Need> needs;

  std::size_t staying_bytes() const;
  // The one that needs most at once.
  const Need& greediest() const;
  // Empty if no chunks fit slots of `room` bytes in all, or they would copy the same bytes over and over.
  std::optional<Chunking> cut(std::size_t room) const;

 private:
  std::size_t slot_bytes_for(ItemSlice items) const;
  bool add_chunks(ItemSlice items, Chunking& chunking, std::size_t& bytes_allowed) const;

  const HostRegions& regions_;
  const device_info& device_;
};

}  // namespace lambent::detail
