#include "transfer/copier.hpp"

#include "support/failure.hpp"
#include "support/parallel_copy.hpp"

namespace lambent::detail {
namespace {

// Unless it is staged, what a selection picks from arrives in pieces that stay in the caches.
constexpr std::size_t selected_piece_bytes = std::size_t{1} << 20;

}  // namespace

Copier::Copier(Queue& queue, std::size_t bytes, bool beside_kernels) : queue_(queue), beside_kernels_(beside_kernels) {
  if (StagedCopier::pays(queue, bytes) && !staged_.emplace(queue, bytes, beside_kernels)) staged_.reset();
}

std::shared_ptr<Timing> Copier::upload(const HostCopy& copy, bool wants_timing) {
  const HostRange range = copy.range;
  if (range.empty()) return nullptr;
  if (copy.counted_bytes != 0) queue_.accounting.count_upload(copy.counted_bytes, copy.reason);
  if (copy.selection != nullptr) {
    arriving_.push_back(copy);
    const auto store = [&](HostRange piece, std::byte* place) {
      std::memcpy(place, copy.selection->before_upload(piece), piece.size());
    };
    if (!stages(copy) && work_in_place(copy, copy.address, /*overwrites=*/true, store)) return nullptr;
  }
  const void* source = copy.selection != nullptr ? copy.selection->before_upload(range) : range.data();
  if (stages(copy)) {
    staged_->upload(copy.address, source, range.size(), copy.reason.subject);
    return nullptr;
  }
  const Activity activity("upload", copy.reason.subject, range.size());
  std::shared_ptr<Timing> timing =
      stream().upload(copy.address, source, range.size(), (wants_timing && queue_.profiling) || tracing());
  queue_.accounting.trace_copy(timing, activity,
                               beside_ != nullptr ? Accounting::Row::uploads : Accounting::Row::queue);
  return timing;
}

void Copier::end_uploads() {
  if (staged_) staged_->order_queue_after_uploads();
  for (const HostCopy& copy : arriving_) copy.selection->after_upload(copy.range, copy.address);
  arriving_.clear();
}

void Copier::download(const HostCopy& copy) {
  const HostRange range = copy.range;
  if (range.empty()) return;
  if (copy.counted_bytes != 0) queue_.accounting.count_download(copy.counted_bytes, copy.reason);
  const DeviceAddress from =
      copy.selection != nullptr ? copy.selection->before_download(range, copy.address) : copy.address;
  if (stages(copy)) return staged_->download(range.data(), from, range.size(), copy.reason.subject, copy.selection);
  if (copy.selection != nullptr) return download_selected(copy, from);
  download_bytes(range.data(), from, range.size(), copy.reason.subject, /*is_awaited=*/!beside_kernels_);
}

void Copier::finish_downloads(std::size_t count) {
  if (staged_) staged_->finish_downloads(count);
}

// A selection adds passes over the bytes. Where those lie in the host's memory, this saves the driver's own pass.
bool Copier::work_in_place(const HostCopy& copy, DeviceAddress address, bool overwrites,
                           const std::function<void(HostRange, std::byte*)>& work) {
  const HostRange range = copy.range;
  if (range.size() < bytes_worth_mapping) return false;
  const std::shared_ptr<std::byte> mapped = stream().map(address, range.size(), overwrites);
  if (mapped == nullptr) return false;
  const Activity activity(overwrites ? "upload" : "download", copy.reason.subject, range.size());
  const auto start = std::chrono::steady_clock::now();
  for_bytes_in_parallel(range.size(), [&](std::size_t offset, std::size_t length) {
    work({range.begin + offset, range.begin + offset + length}, mapped.get() + offset);
  });
  queue_.accounting.trace_copy(std::make_shared<MeasuredTiming>(std::chrono::steady_clock::now() - start), activity);
  return true;
}

void Copier::download_selected(const HostCopy& copy, DeviceAddress from) {
  const auto deliver = [&](HostRange piece, const std::byte* arrived) { copy.selection->deliver(piece, arrived); };
  if (work_in_place(copy, from, /*overwrites=*/false, deliver)) return;
  const HostRange range = copy.range;
  const auto arrived = std::make_unique_for_overwrite<std::byte[]>(std::min(range.size(), selected_piece_bytes));
  for (std::size_t done = 0; done < range.size(); done += selected_piece_bytes) {
    const HostRange piece = range.intersection({range.begin + done, range.begin + done + selected_piece_bytes});
    try {
      download_bytes(arrived.get(), from + done, piece.size(), copy.reason.subject, /*is_awaited=*/true);
      queue_.finish();
    } catch (const error&) {
      ignoring_errors([&] { queue_.finish(); });  // the copy may be on its way
      throw;
    }
    deliver(piece, arrived.get());
  }
}

void Copier::download_bytes(void* to, DeviceAddress from, std::size_t bytes, const char* subject, bool is_awaited) {
  const Activity activity("download", subject, bytes);
  queue_.accounting.trace_copy(is_awaited ? stream().awaited_download(to, from, bytes, tracing())
                                          : stream().download(to, from, bytes, tracing()),
                               activity, beside_ != nullptr ? Accounting::Row::downloads : Accounting::Row::queue);
}

}  // namespace lambent::detail
