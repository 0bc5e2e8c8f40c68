#include "placement/mapping.hpp"

#include "binding/pattern_checks.hpp"

namespace lambent::detail {
namespace {

// Fewer are compared in less time than it takes to examine the patterns.
constexpr std::size_t bytes_worth_examining = 16 << 10;

RegionUse find_use(const HostRegions& regions, const Region& region, ItemSlice items, Scratch& scratch,
                   const DeviceCopy* copy) {
  if (copy != nullptr) {
    RegionUse rough = regions.use_of(region, items, scratch, /*seeks_gaps=*/false);
    double at_stake = 0;  // bytes that it would copy, now or later
    for (const auto& [range, name] : rough.touched)
      at_stake += double(range.size()) * copy->missing_shares(range).first;
    for (const auto& [range, name] : rough.written)
      at_stake += double(range.size()) * (1 - copy->missing_shares(range).second);
    if (at_stake < double(smallest_gap)) return rough;
  }
  return regions.use_of(region, items, scratch);
}

}  // namespace

// A mapping starts as far past a multiple of the alignment as it does on the host, less its skew. For a hand-written
// kernel it starts its memory, as it would in hand-written host code.
Mapping::Mapping(const HostRegions& regions, const Region& region, ItemSlice items, Scratch& scratch,
                 const DeviceCopy* copy)
    : region(region),
      use(find_use(regions, region, items, scratch, copy)),
      regions_(regions),
      items_(items),
      range_(use.touched.empty() ? HostRange{region.range.begin, region.range.begin} : use.hull()),
      padding_(regions.call.request.hand_written == nullptr ? (range_.begin - regions.skew_of(region)) % alignment
                                                            : 0) {}

bool Mapping::every_array(auto&& holds) const {
  const std::span<const BoundArray> arrays = regions_.arguments.arrays;
  for (std::uint32_t number = 0; number < arrays.size(); ++number) {
    if (regions_.lies_in(arrays[number], region) && !holds(arrays[number], number)) return false;
  }
  return true;
}

std::shared_ptr<WrittenBytes> Mapping::find_written_bytes() const {
  const KernelCall& call = regions_.call;
  const kernel_descriptor& descriptor = *call.request.descriptor;
  if (descriptor.patterns.count == 0 || regions_.arguments.may_leave_footprints ||
      use.written[use.written.size() - 1].range.end - use.written[0].range.begin < bytes_worth_examining) {
    return nullptr;
  }
  const AccessModel model = model_of(descriptor, call.values, call.extents, call.groups, items_);
  auto written = std::make_shared<WrittenBytes>();
  const auto add = [&](const BoundArray& array, std::uint32_t number) {
    return written->add(model, number, array.first);
  };
  return every_array(add) && written->join_runs() ? written : nullptr;
}

bool Mapping::writes_whole_words() const {
  const table<access_pattern>& patterns = regions_.call.request.descriptor->patterns;
  return patterns.count != 0 && every_array([&](const BoundArray&, std::uint32_t number) {
           return std::ranges::none_of(patterns, [&](const access_pattern& each) {
             return each.array == number && (each.facts & (pattern_writes | pattern_is_in_words)) == pattern_writes;
           });
         });
}

bool Mapping::is_overwritten() const {
  return every_array([](const BoundArray& array, std::uint32_t) { return array.overwritten_bytes != 0; });
}

bool Mapping::is_read() const {
  return !every_array([](const BoundArray& array, std::uint32_t) { return (array.access & access_read) == 0; });
}

bool Mapping::is_filled() const {
  return regions_.arguments.fills_written_arrays && !regions_.arguments.may_leave_footprints &&
         items_.size() == regions_.call.extents.sizes[0];
}

CopyReason Mapping::reason_to_upload(const char* name) const {
  return {name, is_read() ? "the kernel reads it" : "the kernel may leave some of it unwritten"};
}

void Mapping::place(DeviceCopy& copy, ResidentArrays& resident, std::span<DeviceAddress> addresses) const {
  regions_.set_addresses(region, addresses, [&](std::uintptr_t first) { return copy.address_of(first); });
  every_array([&](const BoundArray& array, std::uint32_t) { return copy.note_array(array.range), true; });
  if (!use.written.empty() && !writes_whole_words()) copy.note_narrow_stores();
  // After a fault, items stop early.
  const bool needs_old_bytes = !is_overwritten() && (is_read() || regions_.call.request.descriptor->has_record());
  const bool is_dense = is_overwritten() || is_filled();
  const auto is_tracked = [&](const ArrayPart& part) { return copy.tracks_changes(part.range); };
  const std::shared_ptr<WrittenBytes> known =
      is_dense || std::ranges::all_of(use.written, is_tracked) ? nullptr : find_written_bytes();
  for (const auto& [range, name] : use.written) {
    const HostRange part = known != nullptr ? known->narrow(range) : range;
    if (part.empty()) continue;
    const bool is_exact = is_dense || (known != nullptr && known->covers(part));
    const bool is_in_runs = !is_exact && known != nullptr && !needs_old_bytes && copy.prepare_for_runs(part, known);
    if (!is_in_runs) copy.prepare(part, is_exact ? Use::overwrite : Use::write, reason_to_upload(name));
    resident.will_write(copy, part, is_exact ? Stores::all : is_in_runs ? Stores::runs : Stores::any);
  }
  if (!needs_old_bytes) return;
  for (const auto& [range, name] : use.touched) copy.prepare(range, Use::read, reason_to_upload(name));
}

void Mapping::place(Queue& queue, DeviceAddress memory, const SpareMemory& spare, std::span<DeviceAddress> addresses,
                    HostCopies& copies) const {
  // An array that starts before the mapping gets a negative offset, modulo 2^64.
  const auto address_of = [&](std::uintptr_t host_address) {
    return memory + (padding_ + host_address - range_.begin);
  };

  regions_.set_addresses(region, addresses, address_of);

  const auto add_download = [&](HostRange range, const char* name, std::shared_ptr<Selection> selection) {
    if (!range.empty())
      copies.downloads.push_back(
          {range, address_of(range.begin), {name, "the kernel writes it"}, std::move(selection)});
  };
  if (is_overwritten()) {
    for (const auto& [range, name] : use.written) add_download(range, name, nullptr);
    return;
  }
  const bool is_filled = this->is_filled();
  const std::shared_ptr<WrittenBytes> known = is_filled || use.written.empty() ? nullptr : find_written_bytes();
  const bool is_known = is_filled || known != nullptr;
  if (is_known) {
    for (const auto& [range, name] : use.written) {
      const HostRange part = is_filled ? range : known->narrow(range);
      add_download(part, name, is_filled || known->covers(part) ? nullptr : known);
    }
    if (!is_read() && !regions_.call.request.descriptor->has_record()) return;
  }
  for (const auto& [range, name] : use.touched) {
    HostCopy upload{range, address_of(range.begin), reason_to_upload(name)};
    for (const ArrayPart& written : use.written) {
      if (is_known || !written.range.overlaps(range)) continue;
      if (upload.selection == nullptr)
        upload.selection = select_changed_bytes(queue, upload, writes_whole_words(), spare);
      add_download(written.range, written.name, upload.selection);
    }
    copies.uploads.push_back(std::move(upload));
  }
}

}  // namespace lambent::detail
