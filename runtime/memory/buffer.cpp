#include "memory/buffer.hpp"

#include "backends/unloading.hpp"
#include "memory/eviction.hpp"
#include "support/arithmetic.hpp"
#include "support/failure.hpp"
#include "support/scope_exit.hpp"
#include "transfer/copier.hpp"

#include <algorithm>

namespace lambent::detail {
namespace {

// Beyond this many reading queues, a buffer asks which have finished, so as not to keep dead ones alive.
constexpr std::size_t unchecked_readers = 4;

}  // namespace

Buffer::~Buffer() {
  if (is_listed_) unlist_for_eviction(*this);
  if (drivers_unloading()) return;
  ignoring_errors([&] { wait_for_uploads(); });
  for (Replica& replica : replicas_) ignoring_errors([&] { give_back(replica); });
}

void Buffer::give_back(Replica& replica) {
  replica.reads.push_back(replica.written);
  replica.pool->give_back(replica.block, std::move(replica.reads));
}

std::optional<std::uint64_t> Buffer::last_use_on(const Accelerator& device) {
  const Replica* replica = find_replica(&device);
  const bool is_busy = std::ranges::any_of(tasks_, [](const TaskUse& use) { return !use.task->known(); });
  if (replica == nullptr || replica->is_pinned || recordings != 0 || is_busy) return std::nullopt;
  return replica->last_use;
}

std::size_t Buffer::evict_from(const Accelerator& device) {
  if (!last_use_on(device)) return 0;
  Replica& replica = *find_replica(&device);
  if (!is_current(~replica.copy)) update_host({"a buffer", "the device needs the room"});
  wait_for_uploads();
  const std::size_t bytes = replica.block.bytes;
  directory_.forget(replica.copy);
  give_back(replica);
  std::erase_if(replicas_, [&](const Replica& each) { return each.device == &device; });
  return bytes;
}

std::shared_ptr<Buffer> Buffer::share() {
  lambent_buffer_retain(this);
  return {this, lambent_buffer_release};
}

void Buffer::add_task(std::shared_ptr<Task> task, Use use) {
  // A buffer that tasks only ever read would otherwise collect them all.
  std::erase_if(tasks_, [](const TaskUse& earlier) { return earlier.use == Use::read && earlier.task->known(); });
  tasks_.push_back({std::move(task), use});
}

void Buffer::await_listed_tasks(Use use) {
  const auto conflicts = [&](const TaskUse& earlier) { return use != Use::read || earlier.use != Use::read; };
  for (const TaskUse& earlier : tasks_) {
    if (!conflicts(earlier)) continue;
    if (earlier.uploads_to == nullptr) {
      earlier.task->wait_for_seconds();
    } else if (Replica* replica = find_replica(earlier.uploads_to); !earlier.task->join() && replica != nullptr) {
      directory_.forget(replica->copy);  // its queue and its event report the failure
    }
  }
  std::erase_if(tasks_, conflicts);
}

void Buffer::check_views(Use use, const char* name, const Device& device) const {
  if (open_write_views == 0 && (open_read_views == 0 || use == Use::read)) return;
  fail<usage_error>("{} cannot be {} on {} while a view from its {}() is open; let the view go out of scope first",
                    name, use == Use::read ? "read" : "written", device.id, open_write_views != 0 ? "write" : "read");
}

void Buffer::prepare_on_host(Use use, CopyReason reason, HostRange part) {
  await_tasks(use);
  forbid_inline_access();
  if (use != Use::overwrite) update_host(reason, part);
  if (use == Use::read) return;
  wait_for_uploads();
  note_written(RangeDirectory::host, part);
}

void Buffer::wait_for_writes() const {
  for (const Replica& replica : replicas_) {
    if (!is_current(~replica.copy)) replica.written.wait();
  }
}

void Buffer::allow_inline_access() { std::atomic_ref(writable_elements).store(host.data(), std::memory_order_release); }

void Buffer::forbid_inline_access() { std::atomic_ref(writable_elements).store(nullptr, std::memory_order_release); }

Buffer::Prepared Buffer::prepare_on_device(Queue& queue, Use use, CopyReason reason, bool wants_timing) {
  await_tasks(use);
  forbid_inline_access();
  Replica& replica = replica_for(queue, reason.subject);
  replica.last_use = replica.pool->clock();
  Prepared prepared{{replica.block.memory}, nullptr};
  queue.order_after(replica.written);
  const bool is_stale = !is_current(replica.copy);
  if (use != Use::read || is_stale) {
    for (const Mark& read : replica.reads) queue.order_after(read);
  }
  if (!is_stale || use == Use::overwrite) return prepared;

  // Also after a failure, when a part may be on its way.
  const ScopeExit note_writes([&] {
    replica.written = queue.mark();
    if (contents_ == initial_contents::copied) replica.uploaded = replica.written;
  });
  if (contents_ == initial_contents::zeros) {
    queue.stream().zero(prepared.address, round_up(host.size(), 4));
  } else if (contents_ == initial_contents::copied) {
    directory_.refresh(replica.copy, range(), [&](HostRange part, RangeDirectory::Copies) {
      update_host({reason.subject, "another device needs it"}, part);
      const DeviceAddress address = prepared.address + (part.begin - range().begin);
      prepared.upload_timing = Copier(queue, part.size()).upload({part, address, reason}, wants_timing);
    });
  }
  replica.reads.clear();
  directory_.note_current(replica.copy, range());
  return prepared;
}

void Buffer::record_use(const Mark& work, Use use) {
  Replica& replica = *find_replica(work.queue->accelerator);
  if (use != Use::read) {
    note_written(replica.copy, range());
    replica.written = work;
    replica.reads.clear();
    return;
  }
  for (Mark& read : replica.reads) {
    if (read.queue == work.queue) {
      read.ticket = work.ticket;
      return;
    }
  }
  replica.reads.push_back(work);
  if (replica.reads.size() > unchecked_readers) {
    std::erase_if(replica.reads, [](const Mark& read) { return read.passed(); });
  }
}

void Buffer::record_failed_use(const Mark& work, Use use) {
  Replica& replica = *find_replica(work.queue->accelerator);
  if (use == Use::read || !is_current(~replica.copy)) return record_use(work, use);
  directory_.forget(replica.copy);
  replica.written = work;
}

Buffer::Replica* Buffer::find_replica(const Accelerator* device) {
  for (Replica& replica : replicas_) {
    if (replica.device == device) return &replica;
  }
  return nullptr;
}

Buffer::Replica& Buffer::replica_for(Queue& queue, const char* name) {
  if (Replica* replica = find_replica(queue.accelerator)) return *replica;
  if (!is_listed_) list_for_eviction(*this);
  is_listed_ = true;
  replicas_.reserve(replicas_.size() + 1);
  RangeDirectory::Copies taken = RangeDirectory::host;
  for (const Replica& replica : replicas_) taken |= replica.copy;
  const Block block = queue.pool().take(host.size(), queue, name);
  // The block is free only in this queue's order, so other queues must follow it.
  replicas_.push_back({.device = queue.accelerator,
                       .pool = &queue.pool(),
                       .block = block,
                       .copy = ~taken & (taken + 1),
                       .written = queue.mark()});
  return replicas_.back();
}

const Buffer::Replica& Buffer::replica_among(RangeDirectory::Copies copies) const {
  return *std::ranges::find_if(replicas_, [&](const Replica& replica) { return (replica.copy & copies) != 0; });
}

const Buffer::Replica& Buffer::newest_replica() const {
  return *std::ranges::find_if(replicas_, [&](const Replica& replica) { return is_current(replica.copy); });
}

void Buffer::update_host(CopyReason reason, HostRange some) {
  if (is_ready_on_host(Use::read, some)) return;
  wait_for_uploads();
  directory_.refresh(RangeDirectory::host, some, [&](HostRange part, RangeDirectory::Copies sources) {
    const Replica& source = replica_among(sources);
    Queue& writer = *source.written.queue;
    Copier copier(writer, part.size());
    copier.download({part, {source.block.memory, part.begin - range().begin}, reason});
    copier.finish_downloads();
    writer.finish();
  });
}

void Buffer::wait_for_uploads() {
  for (Replica& replica : replicas_) std::exchange(replica.uploaded, {}).wait();
}

void Buffer::note_written(RangeDirectory::Copies copy, HostRange part) {
  ++version_;
  contents_ = initial_contents::copied;
  directory_.note_written(copy, part);
}

}  // namespace lambent::detail
