// Decides which of a launch's regions stay on the device after it, and gives those their copies.
#pragma once

#include "placement/mapping.hpp"
#include "placement/resident_arrays.hpp"

namespace lambent::detail {

struct NewCopy {
  HostRange range;
  const char* name;
  std::uintptr_t earliest_start;
  std::size_t skew;
};

// Hands back what overlaps a region and cannot serve it. Afterwards each region lies in a copy, in one of those
// returned, which will take over the smaller ones within them, or in none that has its bytes on a device.
ScratchVector<NewCopy> plan_new_copies(const Queue& queue, const HostRegions& regions,
                                       std::span<const Mapping> mappings, ResidentArrays& resident);

// Throws out_of_memory.
void make_copies(std::span<const NewCopy> copies, Queue& queue, ResidentArrays& resident);

}  // namespace lambent::detail
