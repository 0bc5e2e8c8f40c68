// The copies of a buffer that go on while the caller does: prefetches and snapshots.
#include "memory/buffer.hpp"
#include "support/failure.hpp"

#include <cstring>

namespace lambent::detail {
namespace {

// A smaller copy is over before pinning its memory, or starting a thread, would be.
constexpr std::size_t smallest_background_upload = std::size_t{1} << 20;

}  // namespace

Buffer::Started Buffer::prefetch(Queue& queue, CopyReason reason) {
  await_tasks(Use::read);
  const Replica* replica = find_replica(queue.accelerator);
  const bool uploads = contents_ == initial_contents::copied && (replica == nullptr || !replica->current);
  if (uploads && host.size() >= smallest_background_upload) {
    // A driver holds up whoever copies from memory that is not pinned.
    if (pinned_ == nullptr) pinned_ = queue.accelerator->pin(host.data(), host.size());
    if (pinned_ == nullptr || queue.device.backend != backend::cuda) return upload_on_thread(queue, reason);
  }
  std::shared_ptr<Timing> timing = prepare_on_device(queue, Use::read, reason, true).upload_timing;
  return {queue.fenced_mark(), std::move(timing)};
}

Buffer::Started Buffer::upload_on_thread(Queue& queue, CopyReason reason) {
  update_host({reason.subject, "another device needs it"});
  const DeviceAddress address = prepare_on_device(queue, Use::overwrite, reason).address;
  const std::shared_ptr<Task> task =
      Task::start([=, buffer = share(), queue = queue.shared_from_this(), where = CallSite::where()] {
        const CallSite site(where);
        const auto timing = queue->upload(address, buffer->host.data(), buffer->host.size(), reason, true);
        queue->finish();
        return timing != nullptr ? timing->wait_for_seconds() : 0.0;
      });
  Replica& replica = *find_replica(queue.accelerator);
  replica.written = queue.mark();
  replica.reads.clear();
  replica.current = true;
  add_task(task, Use::write);
  return {queue.follow(task), task};
}

std::shared_ptr<Landing> Buffer::snapshot(Queue& asked, std::size_t offset, std::size_t bytes, CopyReason reason) {
  await_tasks(Use::read);
  if (host_current_) {
    auto landing = std::make_shared<Landing>(nullptr, bytes);
    std::memcpy(landing->data(), host.data() + offset, bytes);
    return landing;
  }
  const Replica* own = find_replica(asked.accelerator);
  const std::shared_ptr<Queue> queue =
      own != nullptr && own->current ? asked.shared_from_this() : newest_replica().written.queue;
  auto landing = std::make_shared<Landing>(queue->accelerator, bytes);
  queue->download(landing->data(), prepare_on_device(*queue, Use::read, reason).address + offset, bytes, reason);
  landing->arrival = queue->fenced_mark();
  record_use(landing->arrival, Use::read);
  return landing;
}

}  // namespace lambent::detail
