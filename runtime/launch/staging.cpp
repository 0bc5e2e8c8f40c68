#include "launch/staging.hpp"

#include "support/failure.hpp"

#include <algorithm>

namespace lambent::detail {
namespace {

// A region starts as far into its block as it does into such a span on the host, which keeps its alignment.
constexpr std::uintptr_t kept_alignment = 256;

struct WrittenPart {
  HostRange range;
  const char* name;
};

// Sorts items by their `range`, and joins those that overlap into the first of them.
template <class Item>
void merge_overlapping(ScratchVector<Item>& items) {
  std::sort(items.begin(), items.end(),
            [](const Item& left, const Item& right) { return left.range.begin < right.range.begin; });
  std::size_t kept = 0;
  for (const Item& item : items) {
    if (kept != 0 && item.range.begin < items[kept - 1].range.end) {
      items[kept - 1].range.end = std::max(items[kept - 1].range.end, item.range.end);
    } else {
      items[kept++] = item;
    }
  }
  items.erase(items.begin() + kept, items.end());
}

// All that the kernel can reach of an array.
HostRange reached_range(const BoundArray& array) {
  if (array.overwritten_bytes == 0) return array.range;
  return {array.range.begin, array.range.begin + array.overwritten_bytes};
}

}  // namespace

DeviceAddress Staging::Region::address_of(std::uintptr_t host_address) const {
  return {block.memory, range.begin % kept_alignment + (host_address - range.begin)};
}

Staging::Staging(const Arguments& arguments, Queue& queue, Scratch& scratch)
    : arguments_(arguments),
      queue_(queue),
      scratch_(scratch),
      regions_(scratch.vector<Region>(arguments.arrays.size())) {
  for (const BoundArray& array : arguments.arrays) {
    if (array.buffer == nullptr && array.used()) regions_.push_back({reached_range(array), &array});
  }
  merge_overlapping(regions_);
}

Staging::~Staging() {
  // After an error, copies may still be using the caller's memory.
  if (in_flight_) ignoring_errors([&] { queue_.finish(); });
  for (const Region& region : regions_) {
    if (region.block.memory != nullptr) queue_.pool().give_back(region.block);
  }
  if (fault_block_.memory != nullptr) queue_.pool().give_back(fault_block_);
}

void Staging::upload(std::span<DeviceAddress> addresses) {
  for (Region& region : regions_) {
    in_flight_ = true;
    const array_path& path = *region.first->path;
    region.block = queue_.pool().take(region.range.begin % kept_alignment + region.range.size(), queue_, path.name);
    // An overwritten array overlaps no other, so it is alone in its region.
    if (region.first->overwritten_bytes != 0) continue;
    const bool read = (path.access & access_read) != 0;
    queue_.upload(region.address_of(region.range.begin), region.range.data(), region.range.size(),
                  {path.name, read ? "the kernel reads it" : "the kernel may leave some of it unwritten"});
  }

  for (std::size_t index = 0; index < addresses.size(); ++index) {
    const BoundArray& array = arguments_.arrays[index];
    if (array.buffer != nullptr) continue;
    // The last region that fits is the one that holds the array, rather than one that ends where it begins. An array
    // that is empty or only measured still gets its place among the others, if it has one.
    for (const Region& region : regions_) {
      if (region.range.begin <= array.range.begin && array.range.begin <= region.range.end) {
        addresses[index] = region.address_of(array.range.begin);
      }
    }
  }
}

DeviceAddress Staging::add_fault_record() {
  in_flight_ = true;
  fault_block_ = queue_.pool().take(sizeof fault_, queue_, "the fault record");
  queue_.stream().zero({fault_block_.memory}, sizeof fault_);
  return {fault_block_.memory};
}

const fault_record& Staging::collect() {
  if (!in_flight_) return fault_;
  for (const Region& region : regions_) download_written_parts(region);
  // Not counted as a copy: it is none of the user's data.
  if (fault_block_.memory != nullptr) queue_.stream().download(&fault_, {fault_block_.memory}, sizeof fault_);
  queue_.finish();
  in_flight_ = false;
  return fault_;
}

// The rest of a region may be read-only, or another thread's.
void Staging::download_written_parts(const Region& region) {
  auto parts = scratch_.vector<WrittenPart>(0);
  for (const BoundArray& array : arguments_.arrays) {
    if (array.buffer != nullptr) continue;
    array.for_each_written_part([&](HostRange part) {
      const HostRange inside = part.intersection(region.range);
      if (!inside.empty()) parts.push_back({inside, array.path->name});
    });
  }
  merge_overlapping(parts);
  for (const auto& [range, name] : parts) {
    queue_.download(range.data(), region.address_of(range.begin), range.size(), {name, "the kernel writes it"});
  }
}

}  // namespace lambent::detail
