#include "transfer/host_copier.hpp"

#include "support/failure.hpp"
#include "support/scope_exit.hpp"

namespace lambent::detail {
namespace {

// Without a ring, a selection works on one piece while the driver copies the next. Both stay in the caches.
constexpr std::size_t selected_piece_bytes = std::size_t{1} << 20;

HostRange piece_at(std::uintptr_t first, HostRange part) {
  return part.intersection({first, first + selected_piece_bytes});
}

}  // namespace

HostCopier::HostCopier(Queue& queue, std::size_t bytes, bool beside_kernels)
    : queue_(queue), beside_kernels_(beside_kernels) {
  if (RingCopier::pays(queue, bytes) && !ring_.emplace(queue, bytes, beside_kernels)) ring_.reset();
}

void HostCopier::upload(const HostCopy& copy, HostRange part) {
  if (part.empty()) return;
  if (part.begin == copy.range.begin) queue_.meter.count_upload(copy.range.size(), copy.reason);
  Selection* selection = copy.selection.get();
  if (selection != nullptr) arriving_.push_back({part, copy.address_of(part), copy.reason, copy.selection});
  const auto source_of = [&](HostRange some) {
    return selection != nullptr ? selection->before_upload(some) : some.data();
  };
  if (takes_ring(part)) return ring_->upload(copy.address_of(part), source_of(part), part.size(), copy.reason.subject);
  for (HostRange piece{part.begin, part.begin}; piece.end < part.end;) {
    piece = selection != nullptr ? piece_at(piece.end, part) : part;
    const void* source = source_of(piece);
    const Activity activity("upload", copy.reason.subject, piece.size());
    queue_.meter.trace_copy(queue_.stream().upload(copy.address_of(piece), source, piece.size(), tracing()), activity);
  }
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
  const auto arrivals = std::make_unique_for_overwrite<std::byte[]>(std::min(part.size(), 2 * selected_piece_bytes));
  const ScopeExit after_an_error([&] {
    if (std::uncaught_exceptions() != 0) ignoring_errors([&] { queue_.finish(); });
  });
  const auto room_for = [&](HostRange piece) {
    return &arrivals[(piece.begin - part.begin) % (2 * selected_piece_bytes)];
  };
  const auto start = [&](HostRange piece) -> std::shared_ptr<Fence> {
    const Activity activity("download", copy.reason.subject, piece.size());
    const DeviceAddress address = from + (piece.begin - part.begin);
    const FencedCopy started =
        piece.size() == part.size()
            ? FencedCopy{queue_.stream().awaited_download(room_for(piece), address, piece.size(), tracing()), nullptr}
            : queue_.stream().fenced_download(room_for(piece), address, piece.size(), tracing());
    queue_.meter.trace_copy(started.timing, activity);
    return started.end;
  };
  HostRange piece = piece_at(part.begin, part);
  for (std::shared_ptr<Fence> next = start(piece); !piece.empty(); piece = piece_at(piece.end, part)) {
    const std::shared_ptr<Fence> arrived =
        std::exchange(next, piece.end < part.end ? start(piece_at(piece.end, part)) : nullptr);
    arrived != nullptr ? arrived->wait() : queue_.finish();
    copy.selection->deliver(piece, room_for(piece));
  }
}

void HostCopier::finish_downloads(std::size_t count) {
  if (ring_) ring_->finish_downloads(count);
}

}  // namespace lambent::detail
