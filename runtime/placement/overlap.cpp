#include "placement/overlap.hpp"

#include "addresses/footprint.hpp"
#include "support/arithmetic.hpp"

namespace lambent::detail {
namespace {

constexpr std::size_t most_parts = 32;
constexpr std::size_t smallest_part_bytes = std::size_t{8} << 20;
// Several times what a compute unit holds at once, so that few stand idle at the end of each part.
constexpr std::int64_t smallest_part_items_per_unit = 16384;
// Planning takes time for each pair of them.
constexpr std::size_t most_copies = 64;

class OverlappedParts final : public Parts {
 public:
  OverlappedParts(Queue& queue, const HostRegions& regions, const HostCopies& copies, std::size_t bytes)
      : Parts(queue),
        call_(regions.call),
        arguments_(regions.arguments),
        copies_{{copies.uploads.begin(), copies.uploads.end()}, {copies.downloads.begin(), copies.downloads.end()}} {
    bytes_ = bytes;
    count_ = choose_count();
    if (count_ >= 2) find_touched_ranges();
  }

  bool pays() { return count_ >= 2 && overlaps_enough() && copier().is_staged(); }

  std::size_t count() const override { return count_; }
  const char* manner() const override { return ", in parts that overlap the copies"; }

  ItemSlice prepare(std::size_t part, HostCopies& copies, Scratch&) override {
    for (const HostCopy& copy : copies_.uploads) {
      const std::uintptr_t begin = part != 0 ? needed_by(part - 1, copy).end : copy.range.begin;
      copies.uploads.push_back(copy.part({begin, needed_by(part, copy).end}));
    }
    for (const HostCopy& copy : copies_.downloads) {
      const std::uintptr_t begin = part != 0 ? final_after(part - 1, copy).end : copy.range.begin;
      copies.downloads.push_back(copy.part({begin, final_after(part, copy).end}));
    }
    return slice(part);
  }

 private:
  std::size_t choose_count() const;
  ItemSlice slice(std::size_t index) const;
  void find_touched_ranges();
  std::span<const HostRange> touched_from(std::size_t first, std::size_t end) const;
  // The start of a copy that must be on the device before a part runs, or is final once it has.
  HostRange needed_by(std::size_t index, const HostCopy& upload) const;
  HostRange final_after(std::size_t index, const HostCopy& download) const;
  bool overlaps_enough() const;

  const KernelCall& call_;
  const Arguments& arguments_;
  struct {
    std::vector<HostCopy> uploads, downloads;
  } copies_;
  std::size_t count_ = 0;
  std::vector<HostRange> touched_;  // for each part, of each array
};

std::size_t OverlappedParts::choose_count() const {
  const std::int64_t smallest = smallest_part_items_per_unit * std::max(queue_.device.info.compute_units, 1);
  const auto by_items =
      static_cast<std::size_t>(std::min(call_.extents.items_in(call_.items()) / smallest, call_.items().size()));
  return std::min({most_parts, bytes_ / smallest_part_bytes, by_items});
}

ItemSlice OverlappedParts::slice(std::size_t index) const {
  const std::int64_t extent = call_.items().size(), count = static_cast<std::int64_t>(count_);
  const auto cut = [&](std::int64_t number) {
    const std::int64_t even = extent / count * number + extent % count * number / count;
    return call_.items().begin +
           (number == count ? even : round_down(even, call_.extents.cut_multiple(extent / count)));
  };
  return {cut(static_cast<std::int64_t>(index)), cut(static_cast<std::int64_t>(index) + 1)};
}

void OverlappedParts::find_touched_ranges() {
  for (std::size_t index = 0; index < count_; ++index) {
    const ItemBox items = ItemBox::of(call_.extents, slice(index));
    for (const BoundArray& array : arguments_.arrays) {
      const bool travels = array.buffer == nullptr && array.used();
      touched_.push_back(travels ? touched_part(*array.path, array.first, array.range, call_.values, items)
                                 : HostRange{});
    }
  }
}

std::span<const HostRange> OverlappedParts::touched_from(std::size_t first, std::size_t end) const {
  return std::span(touched_).subspan(first * arguments_.arrays.size(), (end - first) * arguments_.arrays.size());
}

HostRange OverlappedParts::needed_by(std::size_t index, const HostCopy& upload) const {
  if (index + 1 == count_) return upload.range;
  HostRange needed{upload.range.begin, upload.range.begin};
  for (const HostRange touched : touched_from(0, index + 1)) {
    if (touched.overlaps(upload.range)) needed.end = std::max(needed.end, std::min(touched.end, upload.range.end));
  }
  return needed;
}

HostRange OverlappedParts::final_after(std::size_t index, const HostCopy& download) const {
  HostRange settled = download.range;
  const auto stop_before = [&](HostRange busy) {
    if (busy.overlaps(settled)) settled.end = std::max(settled.begin, busy.begin);
  };
  for (const HostRange touched : touched_from(index + 1, count_)) stop_before(touched);
  for (const HostCopy& upload : copies_.uploads) stop_before({needed_by(index, upload).end, upload.range.end});
  return settled;
}

// Halfway through, a fair share of the bytes should be either not yet needed or already final.
bool OverlappedParts::overlaps_enough() const {
  const std::size_t middle = count_ / 2 - 1;
  std::size_t spare = 0;
  for (const HostCopy& upload : copies_.uploads) spare += upload.range.end - needed_by(middle, upload).end;
  for (const HostCopy& download : copies_.downloads) spare += final_after(middle, download).size();
  return spare >= bytes_ / 16;
}

}  // namespace

std::unique_ptr<Parts> cut_to_overlap_copies(Queue& queue, const HostRegions& regions, HostCopies& copies) {
  const std::size_t bytes = HostCopies::bytes_of(copies.uploads) + HostCopies::bytes_of(copies.downloads);
  if (bytes < 2 * smallest_part_bytes || regions.obstacle() != nullptr || !StagedCopier::pays(queue, bytes) ||
      copies.uploads.size() + copies.downloads.size() > most_copies) {
    return nullptr;
  }
  auto parts = std::make_unique<OverlappedParts>(queue, regions, copies, bytes);
  if (!parts->pays()) return nullptr;
  copies.uploads.clear();
  copies.downloads.clear();
  return parts;
}

}  // namespace lambent::detail
