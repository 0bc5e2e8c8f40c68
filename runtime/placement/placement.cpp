#include "placement/placement.hpp"

#include "placement/chunks.hpp"
#include "placement/overlap.hpp"
#include "placement/staying.hpp"
#include "support/failure.hpp"

namespace lambent::detail {

Placement::Placement(Queue& queue, const KernelCall& call, const Arguments& arguments,
                     std::span<DeviceAddress> addresses, ResidentArrays& resident)
    : addresses(addresses),
      queue_(queue),
      resident_(resident),
      regions_(call, arguments),
      copies_(call.scratch),
      blocks_(call.scratch.vector<Block>(regions_.all.size())) {}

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
  // To stay takes more room than to pass through.
  const bool fits = try_to_place_all(/*may_stay=*/true) || (has_tried_to_stay_ && try_to_place_all(/*may_stay=*/false));
  parts_ = fits ? cut_to_overlap_copies(queue_, regions_, copies_) : cut_into_chunks(queue_, regions_, *this);
  return parts_.get();
}

bool Placement::try_to_place_all(bool may_stay) {
  const bool is_nested = !regions_.arguments.nested.empty();
  Scratch& scratch = regions_.call.scratch;
  auto mappings = scratch.vector<Mapping>(0);
  std::size_t bytes = 0;
  for (const Region& region : regions_.all) {
    if (region.is_packed) continue;
    const std::shared_ptr<DeviceCopy> copy = may_stay ? resident_.find(region.range) : nullptr;
    bytes += mappings.emplace_back(regions_, region, regions_.call.items(), scratch, copy.get()).bytes();
  }
  const bool is_too_large = bytes > queue_.device.info.global_memory_bytes && !is_nested;
  if (is_too_large || !may_stay) {
    for (const Mapping& mapping : mappings) resident_.release(mapping.region.range, "the device needs the room");
  }
  if (is_too_large) return false;  // without evicting anything else
  try {
    place_all(mappings, may_stay);
    return true;
  } catch (const out_of_memory&) {
    has_tried_to_stay_ |= may_stay && (is_nested || resident_.uses_any());
    clear();
    if (is_nested && !may_stay) throw;
    return false;
  }
}

void Placement::place_all(std::span<const Mapping> mappings, bool may_stay) {
  Scratch& scratch = regions_.call.scratch;
  const ScratchVector<NewCopy> wanted =
      may_stay ? plan_new_copies(queue_, regions_, mappings, resident_) : scratch.vector<NewCopy>(0);
  has_tried_to_stay_ |= !wanted.empty();
  if (!regions_.arguments.nested.empty()) place_arena(may_stay);
  // What is there already is held before anything else takes room.
  auto copies = scratch.vector<std::shared_ptr<DeviceCopy>>(mappings.size());
  for (const Mapping& mapping : mappings) {
    if (const auto& copy = copies.emplace_back(resident_.find(mapping.region.range))) resident_.use(copy);
  }
  make_copies(wanted, queue_, resident_);

  auto memory = scratch.vector<DeviceAddress>(mappings.size());
  for (std::size_t index = 0; index < mappings.size(); ++index) {
    const Mapping& mapping = mappings[index];
    if (!wanted.empty()) copies[index] = resident_.find(mapping.region.range);
    memory.push_back(copies[index] == nullptr ? take(mapping.bytes(), mapping.region.name) : DeviceAddress{});
  }
  for (std::size_t index = 0; index < mappings.size(); ++index) {
    copies[index] != nullptr ? mappings[index].place(*copies[index], resident_, addresses)
                             : place(mappings[index], memory[index]);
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
  arena_.reset();
  resident_.start_again();
  for (std::size_t index = 0; index < addresses.size(); ++index) {
    if (regions_.arguments.arrays[index].buffer == nullptr) addresses[index] = {};
  }
  copies_.uploads.clear();
  copies_.downloads.clear();
}

void Placement::give_back_blocks() {
  for (const Block& block : blocks_) queue_.pool().give_back(block);
  blocks_.clear();
}

void Placement::place_arena(bool may_stay) {
  arena_ = Arena::prepare_for(regions_, queue_, resident_, may_stay);
  for (const Region& region : regions_.all) {
    if (region.is_packed)
      regions_.set_addresses(region, addresses, [&](std::uintptr_t first) { return arena_->address_of(first); });
  }
  for (std::size_t index = 0; index < addresses.size(); ++index) {
    if (regions_.arguments.arrays[index].path->kind == array_kind::arena) addresses[index] = arena_->start();
  }
}

void Placement::copy_in() {
  Copier copier(queue_, HostCopies::bytes_of(copies_.uploads));
  for (const HostCopy& copy : copies_.uploads) copier.upload(copy);
  copier.end_uploads();
}

void Placement::copy_out() {
  parts_.reset();
  if (arena_ != nullptr) arena_->copy_out();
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
