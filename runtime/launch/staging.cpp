#include "launch/staging.hpp"

#include "support/failure.hpp"

namespace lambent::detail {
namespace {

// A region starts as far into its block as it does into such a span on the host, which keeps its alignment. For a
// hand-written kernel it starts the block, as it would in hand-written host code.
constexpr std::uintptr_t kept_alignment = 256;

struct WrittenPart {
  HostRange range;
  const char* name;
};

// All that the kernel can reach of an array.
HostRange reached_range(const BoundArray& array) {
  if (array.overwritten_bytes == 0) return array.range;
  return {array.range.begin, array.range.begin + array.overwritten_bytes};
}

}  // namespace

DeviceAddress Staging::Region::address_of(std::uintptr_t host_address) const {
  return {block.memory, padding + (host_address - range.begin)};
}

Staging::Staging(const Arguments& arguments, Queue& queue, const KernelCall& call)
    : uploads(call.scratch.vector<HostCopy>(0)),
      downloads(call.scratch.vector<HostCopy>(0)),
      arguments_(arguments),
      queue_(queue),
      scratch_(call.scratch),
      regions_(scratch_.vector<Region>(arguments.arrays.size())) {
  if (!arguments.nested.empty()) {
    arena_.emplace(arguments);
    return;
  }
  for (const BoundArray& array : arguments.arrays) {
    if (array.buffer == nullptr && array.used()) regions_.push_back({reached_range(array), &array});
  }
  merge_overlapping(regions_);
  if (call.request.hand_written != nullptr) return;
  for (Region& region : regions_) region.padding = region.range.begin % kept_alignment;
}

Staging::~Staging() {
  // After an error, copies may still be using the caller's memory.
  if (in_flight_) ignoring_errors([&] { queue_.finish(); });
  for (const Region& region : regions_) {
    if (region.block.memory != nullptr) queue_.pool().give_back(region.block);
  }
  for (const Block& block : {arena_block_, report_block_}) {
    if (block.memory != nullptr) queue_.pool().give_back(block);
  }
}

void Staging::place_arena(std::span<DeviceAddress> addresses) {
  const char* name = arguments_.nested.front().path->name;
  in_flight_ = true;
  arena_block_ = queue_.pool().take(arena_->image.size(), queue_, name);
  const auto image = reinterpret_cast<std::uintptr_t>(arena_->image.data());
  uploads.push_back({{image, image + arena_->image.size()},
                     {arena_block_.memory},
                     {name, "it is packed with the kernel's other arrays"}});
  if (const HostRange part = arena_->written_part(); !part.empty()) {
    downloads.push_back({{image + part.begin, image + part.end},
                         {arena_block_.memory, part.begin},
                         {name, "it is packed with the arrays that the kernel writes"}});
  }
  for (std::size_t index = 0; index < addresses.size(); ++index) {
    const BoundArray& array = arguments_.arrays[index];
    if (array.path->kind == array_kind::arena) {
      addresses[index] = {arena_block_.memory};
    } else if (array.buffer == nullptr && array.range.begin != 0) {
      addresses[index] = {arena_block_.memory, arena_->offset_of(array.range.begin)};
    }
  }
}

void Staging::place(std::span<DeviceAddress> addresses) {
  if (arena_) return place_arena(addresses);
  for (Region& region : regions_) {
    in_flight_ = true;
    const array_path& path = *region.first->path;
    region.block = queue_.pool().take(region.padding + region.range.size(), queue_, path.name);
    list_downloads(region);
    // An overwritten array overlaps no other, so it is alone in its region.
    if (region.first->overwritten_bytes != 0) continue;
    const bool read = (path.access & access_read) != 0;
    uploads.push_back({region.range,
                       region.address_of(region.range.begin),
                       {path.name, read ? "the kernel reads it" : "the kernel may leave some of it unwritten"}});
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

DeviceAddress Staging::add_report(Report& report) {
  in_flight_ = true;
  report_ = &report;
  report_block_ = queue_.pool().take(report.bytes(), queue_, "the fault record");
  queue_.stream().zero({report_block_.memory}, sizeof(fault_record));
  return {report_block_.memory};
}

void Staging::upload() {
  for (const HostCopy& copy : uploads) queue_.upload(copy.address, copy.range.data(), copy.range.size(), copy.reason);
}

void Staging::collect() {
  if (!in_flight_) return;
  for (const HostCopy& copy : downloads)
    queue_.download(copy.range.data(), copy.address, copy.range.size(), copy.reason);
  if (report_ != nullptr) {
    report_->fetch(queue_, {report_block_.memory});
  } else {
    queue_.finish();
  }
  in_flight_ = false;
  if (arena_) arena_->unpack();
}

// The rest of a region may be read-only, or another thread's.
void Staging::list_downloads(const Region& region) {
  auto parts = scratch_.vector<WrittenPart>(0);
  arguments_.for_each_written_host_part([&](HostRange part, const char* name) {
    const HostRange inside = part.intersection(region.range);
    if (!inside.empty()) parts.push_back({inside, name});
  });
  merge_overlapping(parts);
  for (const auto& [range, name] : parts) {
    downloads.push_back({range, region.address_of(range.begin), {name, "the kernel writes it"}});
  }
}

}  // namespace lambent::detail
