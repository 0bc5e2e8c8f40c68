#include "launch/slices.hpp"

#include "launch/dispatch.hpp"
#include "launch/footprint.hpp"
#include "support/arithmetic.hpp"
#include "transfer/host_copier.hpp"

namespace lambent::detail {
namespace {

constexpr std::size_t most_slices = 32;
constexpr std::size_t smallest_slice_bytes = std::size_t{8} << 20;
// Several times what a compute unit holds at once, so that few stand idle at the end of each slice.
constexpr std::int64_t smallest_slice_items_per_unit = 16384;
// Planning takes time for each pair of them.
constexpr std::size_t most_copies = 64;

}  // namespace

SlicedLaunch::SlicedLaunch(Queue& queue, const KernelCall& call, const Arguments& arguments, HostCopies& copies)
    : queue_(queue),
      call_(call),
      arguments_(arguments),
      copies_(copies),
      bytes_(HostCopies::bytes_of(copies.uploads) + HostCopies::bytes_of(copies.downloads)),
      touched_(call.scratch.vector<HostRange>(0)) {
  const bool can_cut = call.groups == nullptr && call.request.hand_written == nullptr && arguments.nested.empty();
  if (bytes_ < 2 * smallest_slice_bytes || !can_cut || !RingCopier::pays(queue, bytes_)) return;
  if (copies.uploads.size() + copies.downloads.size() > most_copies) return;
  count_ = choose_count();
  if (count_ < 2) return;
  find_touched_parts();
  pays_ = overlaps_enough();
}

std::size_t SlicedLaunch::choose_count() const {
  const std::int64_t smallest = smallest_slice_items_per_unit * std::max(queue_.device.info.compute_units, 1);
  const auto by_items =
      static_cast<std::size_t>(std::min(call_.extents.items_in(call_.items()) / smallest, call_.items().size()));
  return std::min({most_slices, bytes_ / smallest_slice_bytes, by_items});
}

ItemSlice SlicedLaunch::slice(std::size_t index) const {
  const std::int64_t extent = call_.items().size(), count = static_cast<std::int64_t>(count_);
  const auto cut = [&](std::int64_t number) {
    const std::int64_t even = extent / count * number + extent % count * number / count;
    return call_.items().begin +
           (number == count ? even : round_down(even, call_.extents.cut_multiple(extent / count)));
  };
  return {cut(static_cast<std::int64_t>(index)), cut(static_cast<std::int64_t>(index) + 1)};
}

void SlicedLaunch::find_touched_parts() {
  for (std::size_t index = 0; index < count_; ++index) {
    const ItemBox items = ItemBox::of(call_.extents, slice(index));
    for (const BoundArray& array : arguments_.arrays) {
      const bool travels = array.buffer == nullptr && array.used();
      touched_.push_back(travels ? touched_part(*array.path, array.range, call_.values, items) : HostRange{});
    }
  }
}

std::span<const HostRange> SlicedLaunch::touched_from(std::size_t first, std::size_t end) const {
  return std::span(touched_).subspan(first * arguments_.arrays.size(), (end - first) * arguments_.arrays.size());
}

HostRange SlicedLaunch::needed_by(std::size_t index, const HostCopy& upload) const {
  if (index + 1 == count_) return upload.range;
  HostRange needed{upload.range.begin, upload.range.begin};
  for (const HostRange touched : touched_from(0, index + 1)) {
    if (touched.overlaps(upload.range)) needed.end = std::max(needed.end, std::min(touched.end, upload.range.end));
  }
  return needed;
}

HostRange SlicedLaunch::final_after(std::size_t index, const HostCopy& download) const {
  HostRange settled = download.range;
  const auto stop_before = [&](HostRange busy) {
    if (busy.overlaps(settled)) settled.end = std::max(settled.begin, busy.begin);
  };
  for (const HostRange touched : touched_from(index + 1, count_)) stop_before(touched);
  for (const HostCopy& upload : copies_.uploads) stop_before({needed_by(index, upload).end, upload.range.end});
  return settled;
}

// Halfway through, a fair share of the bytes should be either not yet needed or already final.
bool SlicedLaunch::overlaps_enough() const {
  const std::size_t middle = count_ / 2 - 1;
  std::size_t spare = 0;
  for (const HostCopy& upload : copies_.uploads) spare += upload.range.end - needed_by(middle, upload).end;
  for (const HostCopy& download : copies_.downloads) spare += final_after(middle, download).size();
  return spare >= bytes_ / 16;
}

bool SlicedLaunch::run(LoadedKernel& kernel, std::shared_ptr<Timing>& timing) {
  HostCopier copier(queue_, bytes_, /*beside_kernels=*/true);
  if (!copier.has_ring()) return false;

  Timings timings;
  for (std::size_t index = 0; index < count_; ++index) {
    for (const HostCopy& copy : copies_.uploads) {
      const HostRange part{index != 0 ? needed_by(index - 1, copy).end : copy.range.begin, needed_by(index, copy).end};
      copier.upload(copy, part);
    }
    copier.end_uploads();

    Scratch scratch;
    timings.push_back(dispatch(queue_, &kernel,
                               call_.part(slice(index), scratch, index != 0, ", in slices that overlap the copies")));

    for (const HostCopy& copy : copies_.downloads) {
      const HostRange part{index != 0 ? final_after(index - 1, copy).end : copy.range.begin,
                           final_after(index, copy).end};
      copier.download(copy, part);
    }
  }
  copier.finish_downloads();
  copies_.downloads.clear();
  if (queue_.timed) timing = std::make_shared<TotalTiming>(std::move(timings));
  return true;
}

}  // namespace lambent::detail
