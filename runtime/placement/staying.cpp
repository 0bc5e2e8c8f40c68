#include "placement/staying.hpp"

#include "observe/log.hpp"
#include "residency/array_copy.hpp"
#include "residency/private_memory.hpp"
#include "support/failure.hpp"

namespace lambent::detail {
namespace {

// Another thread may be setting a flag in it, with no order that the checks could see.
bool is_polled(const HostRegions& regions, const Region& region) {
  return std::ranges::any_of(regions.call.request.descriptor->patterns, [&](const access_pattern& pattern) {
    if ((pattern.facts & pattern_is_atomic) == 0) return false;
    const BoundArray& array = regions.arguments.arrays[pattern.array];
    return regions.lies_in(array, region) && !array.written();
  });
}

bool is_whole_vector(const HostRegions& regions, const Region& region) {
  return std::ranges::any_of(regions.arguments.arrays, [&](const BoundArray& array) {
    return (array.access & access_is_on_heap) != 0 && array.range.contains(region.range);
  });
}

// A copy is of whole arrays, and may need as much again for their old bytes.
std::size_t room_for(const HostRegions& regions, const Mapping& mapping) {
  const bool is_exact =
      mapping.use.written.empty() || regions.arguments.fills_written_arrays || mapping.is_overwritten();
  return mapping.region.range.size() * (is_exact ? 1 : 2);
}

void explain(const Region& region, const Queue& queue, const char* obstacle) {
  if (logs(Topic::copies) && *obstacle != '\0')
    print_message(CallSite::lead(fmt::format("{} cannot stay on {}: {}", region.name, queue.device.id, obstacle)));
}

}  // namespace

ScratchVector<NewCopy> plan_new_copies(const Queue& queue, const HostRegions& regions,
                                       std::span<const Mapping> mappings, ResidentArrays& resident) {
  const device_info& device = queue.device.info;
  std::size_t room = 0;
  for (const Mapping& mapping : mappings) room += room_for(regions, mapping);

  PrivateMemory memory;
  auto copies = regions.call.scratch.vector<NewCopy>(0);
  for (const Mapping& mapping : mappings) {
    const Region& region = mapping.region;
    const bool may_stay = !is_polled(regions, region);
    if (may_stay && resident.find(region.range) != nullptr) continue;
    const char* cause = "a launch uses it with other bounds, or on another device";
    // Spans and pointers that take turns on one array then settle in one copy.
    const HostRange joined = resident.hull_with_arrays(region.range);
    const bool fits =
        room <= device.global_memory_bytes && joined.size() + 2 * Mapping::alignment <= device.max_allocation_bytes;
    const char* obstacle = mapping.bytes() < smallest_resident_bytes ? ""
                           : !may_stay ? "the kernel reads it atomically, so another thread may be setting it"
                           : !fits     ? "the device is too small"
                                       : resident.obstacle();
    const bool is_vector = is_whole_vector(regions, region);
    const std::optional<std::uintptr_t> start = obstacle != nullptr ? std::nullopt
                                                : is_vector         ? std::optional(region.range.begin)
                                                                    : memory.find_mapping(joined);
    if (start) {
      copies.push_back({joined, region.name, std::min(*start, joined.begin), regions.skew_of(region)});
      resident.release_unless_growing(region.range, cause);
    } else {
      resident.release(region.range, cause);
      explain(region, queue,
              obstacle != nullptr
                  ? obstacle
                  : "it is on a stack, in a small global or in a shared mapping; keep it in a std::vector");
    }
  }
  merge_overlapping(copies, [](NewCopy& kept, const NewCopy& other) {
    kept.earliest_start = std::min(kept.earliest_start, other.earliest_start);
  });
  return copies;
}

void make_copies(std::span<const NewCopy> copies, Queue& queue, ResidentArrays& resident) {
  for (const auto& [range, name, earliest_start, skew] : copies) {
    const auto copy = std::make_shared<ArrayCopy>(range, name, earliest_start, skew, queue);
    for (const HostRange blank : resident.blank_arrays()) {
      if (blank.overlaps(range)) copy->note_blank(blank);
    }
    resident.take_over_smaller_copies(*copy);
    resident.table.open().add(copy);
    resident.use(copy);
  }
}

}  // namespace lambent::detail
