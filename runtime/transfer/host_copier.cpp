#include "transfer/host_copier.hpp"

#include "transfer/parallel_copy.hpp"

namespace lambent::detail {
namespace {

// Without a ring, what a selection picks from arrives in pieces that stay in the caches.
constexpr std::size_t selected_piece_bytes = std::size_t{1} << 20;
// Mapping waits for the driver twice more than a copy does.
constexpr std::size_t bytes_worth_mapping = std::size_t{512} << 10;

}  // namespace

HostCopier::HostCopier(Queue& queue, std::size_t bytes, bool beside_kernels)
    : queue_(queue), beside_kernels_(beside_kernels) {
  if (RingCopier::pays(queue, bytes) && !ring_.emplace(queue, bytes, beside_kernels)) ring_.reset();
}

void HostCopier::upload(const HostCopy& copy, HostRange part) {
  if (part.empty()) return;
  if (part.begin == copy.range.begin) queue_.meter.count_upload(copy.range.size(), copy.reason);
  Selection* selection = copy.selection.get();
  const DeviceAddress to = copy.address_of(part);
  if (selection != nullptr) {
    arriving_.push_back({part, to, copy.reason, copy.selection});
    const auto store = [&](HostRange piece, std::byte* place) {
      std::memcpy(place, selection->before_upload(piece), piece.size());
    };
    if (!takes_ring(part) && work_in_place(part, to, copy.reason, /*overwrites=*/true, store)) return;
  }
  const void* source = selection != nullptr ? selection->before_upload(part) : part.data();
  if (takes_ring(part)) return ring_->upload(to, source, part.size(), copy.reason.subject);
  const Activity activity("upload", copy.reason.subject, part.size());
  queue_.meter.trace_copy(queue_.stream().upload(to, source, part.size(), tracing()), activity);
}

// A selection adds passes over the bytes. Where those lie in the host's memory, it saves the driver's own pass.
bool HostCopier::work_in_place(HostRange part, DeviceAddress address, CopyReason reason, bool overwrites,
                               const std::function<void(HostRange, std::byte*)>& work) {
  if (part.size() < bytes_worth_mapping) return false;
  const std::shared_ptr<std::byte> mapped = queue_.stream().map(address, part.size(), overwrites);
  if (mapped == nullptr) return false;
  const Activity activity(overwrites ? "upload" : "download", reason.subject, part.size());
  const auto start = std::chrono::steady_clock::now();
  for_bytes_in_parallel(part.size(), [&](std::size_t offset, std::size_t length) {
    work({part.begin + offset, part.begin + offset + length}, mapped.get() + offset);
  });
  if (tracing())
    queue_.meter.trace_copy(std::make_shared<MeasuredTiming>(std::chrono::steady_clock::now() - start), activity);
  return true;
}

void HostCopier::end_uploads() {
  if (ring_) ring_->order_queue_after_uploads();
  for (const HostCopy& part : arriving_) part.selection->after_upload(part.range, part.address);
  arriving_.clear();
}

void HostCopier::download(const HostCopy& copy, HostRange part) {
  if (part.empty()) return;
  if (part.begin == copy.range.begin) queue_.meter.count_download(copy.range.size(), copy.reason);
  DeviceAddress from = copy.address_of(part);
  if (copy.selection != nullptr) from = copy.selection->before_download(part, from);
  if (takes_ring(part)) return ring_->download(part.data(), from, part.size(), copy.reason.subject, copy.selection);
  if (copy.selection != nullptr) return download_selected(copy, part, from);
  const Activity activity("download", copy.reason.subject, part.size());
  Stream& stream = queue_.stream();
  queue_.meter.trace_copy(beside_kernels_ ? stream.download(part.data(), from, part.size(), tracing())
                                          : stream.awaited_download(part.data(), from, part.size(), tracing()),
                          activity);
}

void HostCopier::download_selected(const HostCopy& copy, HostRange part, DeviceAddress from) {
  const auto deliver = [&](HostRange piece, const std::byte* arrived) { copy.selection->deliver(piece, arrived); };
  if (work_in_place(part, from, copy.reason, /*overwrites=*/false, deliver)) return;
  const auto arrived = std::make_unique_for_overwrite<std::byte[]>(std::min(part.size(), selected_piece_bytes));
  for (std::size_t done = 0; done < part.size(); done += selected_piece_bytes) {
    const HostRange piece = part.intersection({part.begin + done, part.begin + done + selected_piece_bytes});
    const Activity activity("download", copy.reason.subject, piece.size());
    queue_.meter.trace_copy(queue_.stream().awaited_download(arrived.get(), from + done, piece.size(), tracing()),
                            activity);
    queue_.finish();
    deliver(piece, arrived.get());
  }
}

void HostCopier::finish_downloads(std::size_t count) {
  if (ring_) ring_->finish_downloads(count);
}

}  // namespace lambent::detail
