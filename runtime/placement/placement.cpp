#include "placement/placement.hpp"

#include "placement/chunks.hpp"
#include "placement/overlap.hpp"
#include "support/failure.hpp"

namespace lambent::detail {

Placement::Placement(Queue& queue, const KernelCall& call, const Arguments& arguments,
                     std::span<DeviceAddress> addresses)
    : addresses(addresses),
      queue_(queue),
      regions_(call, arguments),
      copies_(call.scratch),
      blocks_(call.scratch.vector<Block>(regions_.all.size())) {
  if (!arguments.nested.empty()) arena_ = std::make_shared<Arena>(arguments);
}

Placement::~Placement() {
  parts_.reset();
  // After an error, copies may still be using the caller's memory.
  if (in_flight_) ignoring_errors([&] { queue_.finish(); });
  give_back_blocks();
  if (report_block_.memory != nullptr) queue_.pool().give_back(report_block_);
}

DeviceAddress Placement::place_report(Report& report) {
  in_flight_ = true;
  report_ = &report;
  report_block_ = queue_.pool().take(report.bytes(), queue_, "the fault record");
  queue_.stream().zero({report_block_.memory}, sizeof(fault_record));
  return {report_block_.memory};
}

Parts* Placement::place_arrays() {
  parts_ =
      try_to_place_all() ? cut_to_overlap_copies(queue_, regions_, copies_) : cut_into_chunks(queue_, regions_, *this);
  return parts_.get();
}

bool Placement::try_to_place_all() {
  if (arena_) return place_arena(), true;
  Scratch& scratch = regions_.call.scratch;
  auto mappings = scratch.vector<Mapping>(regions_.all.size());
  std::size_t bytes = 0;
  for (const Region& region : regions_.all)
    bytes += mappings.emplace_back(regions_, region, regions_.call.items(), scratch).bytes();
  if (bytes > queue_.device.info.global_memory_bytes) return false;  // without evicting anything
  try {
    auto memory = scratch.vector<DeviceAddress>(mappings.size());
    for (const Mapping& mapping : mappings) memory.push_back(take(mapping.bytes(), mapping.region.name));
    for (std::size_t index = 0; index < mappings.size(); ++index) place(mappings[index], memory[index]);
    return true;
  } catch (const out_of_memory&) {
    clear();
    return false;
  }
}

void Placement::place(const Mapping& mapping, DeviceAddress memory) {
  mapping.place(queue_, memory, [this](std::size_t bytes) { return take_if_free(bytes); }, addresses, copies_);
}

std::optional<DeviceAddress> Placement::take_if_free(std::size_t bytes) {
  const std::optional<Block> block = queue_.pool().take_if_free(bytes, queue_);
  return block ? std::optional(DeviceAddress{blocks_.emplace_back(*block).memory}) : std::nullopt;
}

DeviceAddress Placement::take(std::size_t bytes, const char* name) {
  in_flight_ = true;
  return {blocks_.emplace_back(queue_.pool().take(bytes, queue_, name)).memory};
}

void Placement::clear() {
  queue_.finish();  // the blocks were free only in its order
  give_back_blocks();
  copies_.uploads.clear();
  copies_.downloads.clear();
}

void Placement::give_back_blocks() {
  for (const Block& block : blocks_) queue_.pool().give_back(block);
  blocks_.clear();
}

void Placement::place_arena() {
  const Arguments& arguments = regions_.arguments;
  const char* name = arguments.nested.front().path->name;
  const DeviceAddress memory = take(arena_->image.size(), name);
  const auto image = reinterpret_cast<std::uintptr_t>(arena_->image.data());
  copies_.uploads.push_back(
      {{image, image + arena_->image.size()}, memory, {name, "it is packed with the kernel's other arrays"}});
  if (const HostRange part = arena_->written_part(); !part.empty()) {
    copies_.downloads.push_back({{image + part.begin, image + part.end},
                                 memory + part.begin,
                                 {name, "it is packed with the arrays that the kernel writes"},
                                 arena_});
  }
  for (std::size_t index = 0; index < addresses.size(); ++index) {
    const BoundArray& array = arguments.arrays[index];
    if (array.path->kind == array_kind::arena) {
      addresses[index] = memory;
    } else if (array.buffer == nullptr && array.range.begin != 0) {
      addresses[index] = memory + arena_->offset_of(array.range.begin);
    }
  }
}

void Placement::copy_in() {
  Copier copier(queue_, HostCopies::bytes_of(copies_.uploads));
  for (const HostCopy& copy : copies_.uploads) copier.upload(copy);
  copier.end_uploads();
}

void Placement::copy_out() {
  parts_.reset();
  if (!in_flight_) return;
  {
    Copier copier(queue_, HostCopies::bytes_of(copies_.downloads));
    for (const HostCopy& copy : copies_.downloads) copier.download(copy);
    copier.finish_downloads();
  }
  if (report_ != nullptr) {
    report_->fetch(queue_, {report_block_.memory});
  } else {
    queue_.finish();
  }
  in_flight_ = false;
}

}  // namespace lambent::detail
