#include "launch/staging.hpp"

#include "support/failure.hpp"
#include "transfer/host_copier.hpp"

namespace lambent::detail {

Staging::Staging(const Reach& reach, Queue& queue)
    : copies(reach.call.scratch),
      reach_(reach),
      queue_(queue),
      blocks_(reach.call.scratch.vector<Block>(reach.regions.size())) {
  if (!reach.arguments.nested.empty()) arena_ = std::make_shared<Arena>(reach.arguments);
}

Staging::~Staging() {
  // After an error, copies may still be using the caller's memory.
  if (in_flight_) ignoring_errors([&] { queue_.finish(); });
  give_back_blocks();
  if (report_block_.memory != nullptr) queue_.pool().give_back(report_block_);
}

DeviceAddress Staging::add_report(Report& report) {
  in_flight_ = true;
  report_ = &report;
  report_block_ = queue_.pool().take(report.bytes(), queue_, "the fault record");
  queue_.stream().zero({report_block_.memory}, sizeof(fault_record));
  return {report_block_.memory};
}

bool Staging::try_to_place_all(std::span<DeviceAddress> addresses) {
  if (arena_) return place_arena(addresses), true;
  Scratch& scratch = reach_.call.scratch;
  auto windows = scratch.vector<Window>(reach_.regions.size());
  std::size_t bytes = 0;
  for (const Region& region : reach_.regions)
    bytes += windows.emplace_back(reach_, region, reach_.call.items(), scratch).bytes();
  if (bytes > queue_.device.info.global_memory_bytes) return false;  // without evicting anything
  try {
    auto memory = scratch.vector<DeviceAddress>(windows.size());
    for (const Window& window : windows) memory.push_back(take(window.bytes(), window.region.name));
    for (std::size_t index = 0; index < windows.size(); ++index) place(windows[index], memory[index], addresses);
    return true;
  } catch (const out_of_memory&) {
    clear();
    return false;
  }
}

void Staging::place(const Window& window, DeviceAddress memory, std::span<DeviceAddress> addresses) {
  window.place(queue_, memory, [this](std::size_t bytes) { return take_if_free(bytes); }, addresses, copies);
}

std::optional<DeviceAddress> Staging::take_if_free(std::size_t bytes) {
  const std::optional<Block> block = queue_.pool().take_if_free(bytes, queue_);
  return block ? std::optional(DeviceAddress{blocks_.emplace_back(*block).memory}) : std::nullopt;
}

DeviceAddress Staging::take(std::size_t bytes, const char* name) {
  in_flight_ = true;
  return {blocks_.emplace_back(queue_.pool().take(bytes, queue_, name)).memory};
}

void Staging::clear() {
  queue_.finish();  // the blocks were free only in its order
  give_back_blocks();
  copies.uploads.clear();
  copies.downloads.clear();
}

void Staging::give_back_blocks() {
  for (const Block& block : blocks_) queue_.pool().give_back(block);
  blocks_.clear();
}

void Staging::place_arena(std::span<DeviceAddress> addresses) {
  const Arguments& arguments = reach_.arguments;
  const char* name = arguments.nested.front().path->name;
  const DeviceAddress memory = take(arena_->image.size(), name);
  const auto image = reinterpret_cast<std::uintptr_t>(arena_->image.data());
  copies.uploads.push_back(
      {{image, image + arena_->image.size()}, memory, {name, "it is packed with the kernel's other arrays"}});
  if (const HostRange part = arena_->written_part(); !part.empty()) {
    copies.downloads.push_back({{image + part.begin, image + part.end},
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

void Staging::upload() {
  HostCopier copier(queue_, HostCopies::bytes_of(copies.uploads), /*beside_kernels=*/false);
  for (const HostCopy& copy : copies.uploads) copier.upload(copy, copy.range);
  copier.end_uploads();
}

void Staging::collect() {
  if (!in_flight_) return;
  {
    HostCopier copier(queue_, HostCopies::bytes_of(copies.downloads), /*beside_kernels=*/false);
    for (const HostCopy& copy : copies.downloads) copier.download(copy, copy.range);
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
