#include "queue/accounting.hpp"

#include "observe/log.hpp"
#include "support/failure.hpp"

namespace lambent::detail {

void Accounting::count_launches(std::uint64_t count, const std::shared_ptr<Timing>& timing, const Activity& activity) {
  totals_.launches += count;
  if (timing == nullptr) return;
  Counters* profile = profile_row(device_.id);
  if (profile != nullptr) profile->launches += count;
  follow({timing, true, profile, tracing() ? std::optional(activity.span()) : std::nullopt});
}

void Accounting::trace_copy(const std::shared_ptr<Timing>& timing, const Activity& activity, Row row) {
  if (tracing()) follow({timing, false, nullptr, activity.span(), row});
}

void Accounting::follow(RunningWork work) {
  const std::lock_guard lock(running_mutex_);
  running_.push_back(std::move(work));
  while (!running_.empty() && running_.front().timing->known()) settle_oldest();
}

void Accounting::count_upload(std::size_t bytes, CopyReason reason) {
  count_copy(&Counters::bytes_to_device, "to", bytes, reason);
}

void Accounting::count_download(std::size_t bytes, CopyReason reason) {
  count_copy(&Counters::bytes_to_host, "from", bytes, reason);
}

void Accounting::count_copy(std::atomic<std::uint64_t> Counters::* counter, const char* direction, std::size_t bytes,
                            CopyReason reason) {
  totals_.*counter += bytes;
  if (Counters* profile = profile_row(device_.id)) profile->*counter += bytes;
  if (logs(Topic::copies)) {
    print_message(CallSite::lead(
        fmt::format("copy {} bytes of {} {} {}: {}", bytes, reason.subject, direction, device_.id, reason.cause)));
  }
}

void Accounting::settle() {
  const std::lock_guard lock(running_mutex_);
  while (!running_.empty()) settle_oldest();
}

void Accounting::settle_oldest() {
  const RunningWork oldest = std::move(running_.front());
  running_.pop_front();
  const double seconds = oldest.timing->wait_for_seconds();
  if (oldest.span) track(oldest.row).add(*oldest.span, seconds);
  if (oldest.is_kernel) totals_.kernel_seconds += seconds;
  if (oldest.profile != nullptr) oldest.profile->kernel_seconds += seconds;
}

Track& Accounting::track(Row row) {
  constexpr const char* names[] = {"queue on ", "uploads to ", "downloads from "};
  std::optional<Track>& made = tracks_[static_cast<int>(row)];
  return made ? *made : made.emplace(names[static_cast<int>(row)] + device_.id);
}

queue_stats Accounting::stats() {
  settle();
  return {totals_.launches, totals_.bytes_to_device, totals_.bytes_to_host,
          std::chrono::duration<double>(totals_.kernel_seconds.load())};
}

}  // namespace lambent::detail
