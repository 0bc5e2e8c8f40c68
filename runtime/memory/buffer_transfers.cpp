// The copies of a buffer that go on while the caller does: prefetches and snapshots.
#include "memory/buffer.hpp"
#include "support/failure.hpp"
#include "transfer/copier.hpp"

#include <chrono>
#include <cstring>

namespace lambent::detail {
namespace {

// A smaller copy is over before a thread has started.
constexpr std::size_t smallest_background_upload = std::size_t{1} << 20;

}  // namespace

Buffer::Started Buffer::prefetch(Queue& queue, CopyReason reason) {
  await_tasks(Use::read);
  const Replica* replica = find_replica(queue.accelerator);
  const bool uploads = contents_ == initial_contents::copied && (replica == nullptr || !is_current(replica->copy));
  // A copy from memory that is not pinned holds up the thread that makes it.
  if (uploads && host.size() >= smallest_background_upload) return upload_on_thread(queue, reason);
  std::shared_ptr<Timing> timing = prepare_on_device(queue, Use::read, reason, true).upload_timing;
  return {queue.fenced_mark(), std::move(timing)};
}

Buffer::Started Buffer::upload_on_thread(Queue& queue, CopyReason reason) {
  update_host({reason.subject, "another device needs it"});
  const DeviceAddress address = prepare_on_device(queue, Use::overwrite, reason).address;
  const std::shared_ptr<Task> task =
      Task::start([=, buffer = share(), queue = queue.shared_from_this(), where = CallSite::where()] {
        const CallSite site(where);
        queue->finish();  // the earlier work is not part of the copy's time
        const auto start = std::chrono::steady_clock::now();
        Copier(*queue, buffer->host.size()).upload({buffer->range(), address, reason});
        queue->finish();
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      });
  Replica& replica = *find_replica(queue.accelerator);
  replica.written = queue.mark();
  replica.reads.clear();
  directory_.note_current(replica.copy, range());
  tasks_.push_back({task, Use::write, queue.accelerator});
  return {queue.follow(task), task};
}

std::shared_ptr<PinnedMemory> Buffer::snapshot(Queue& asked, std::size_t offset, std::size_t bytes, CopyReason reason) {
  await_tasks(Use::read);
  if (std::ranges::none_of(replicas_, [&](const Replica& replica) { return is_current(replica.copy); }))
    update_host(reason);
  if (is_current(RangeDirectory::host)) {
    auto pinned = std::make_shared<PinnedMemory>(nullptr, bytes);
    std::memcpy(pinned->data(), host.data() + offset, bytes);
    return pinned;
  }
  const Replica* own = find_replica(asked.accelerator);
  const std::shared_ptr<Queue> queue =
      own != nullptr && is_current(own->copy) ? asked.shared_from_this() : newest_replica().written.queue;
  auto pinned = std::make_shared<PinnedMemory>(queue->accelerator, bytes);
  const DeviceAddress first = prepare_on_device(*queue, Use::read, reason).address + offset;
  try {
    Copier::for_pinned_memory(*queue).download({range_at(pinned->data(), bytes), first, reason});
    pinned->arrival = queue->fenced_mark();
  } catch (const error&) {
    ignoring_errors([&] { queue->finish(); });  // the copy may be on its way
    throw;
  }
  record_use(pinned->arrival, Use::read);
  return pinned;
}

}  // namespace lambent::detail
