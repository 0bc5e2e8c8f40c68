#include "launch/held_buffers.hpp"

#include <algorithm>
#include <functional>

namespace lambent::detail {
namespace {

Use use_of(const BoundArray& array) {
  if (!array.written()) return Use::read;
  return array.overwritten_bytes == array.buffer->host.size() ? Use::overwrite : Use::write;
}

}  // namespace

HeldBuffers::HeldBuffers(std::span<const BoundArray> arrays, const Device& device, Scratch& scratch)
    : arrays_(arrays), held_(scratch.vector<Held>(arrays.size())) {
  for (const BoundArray& array : arrays) {
    if (array.buffer == nullptr || !array.used()) continue;
    // Every launch locks in the order of the addresses, so none can deadlock.
    Held* const place =
        std::ranges::find_if_not(held_, [&](const Held& held) { return std::less<>{}(held.buffer, array.buffer); });
    if (place == held_.end()) {
      held_.emplace_back(array.buffer, array.path->name, use_of(array));
    } else if (place->buffer != array.buffer) {
      held_.emplace_back(array.buffer, array.path->name, use_of(array));
      std::rotate(place, held_.end() - 1, held_.end());
    } else if (array.written()) {
      place->name = array.path->name;
      place->use = Use::write;
    }
  }
  for (Held& held : held_) {
    held.lock = std::unique_lock(held.buffer->mutex);
    held.buffer->check_views(held.use, held.name, device);
    held.buffer->await_tasks(held.use);
  }
}

void HeldBuffers::prepare(Queue& queue, std::span<DeviceAddress> addresses) {
  // `host` is the reference, so it does not rely on the compiler's finding that a buffer is overwritten.
  queue.accelerator != nullptr ? prepare_on_device(queue, addresses)
                               : prepare_on_host(queue.device.backend == backend::host);
}

void HeldBuffers::prepare_on_host(bool keep_contents) {
  // All are fetched before any is declared overwritten, so that a failed copy loses nothing.
  for (const Held& held : held_) {
    if (held.use != Use::overwrite || keep_contents) held.buffer->prepare_on_host(Use::read, held.reason());
  }
  for (const Held& held : held_) held.buffer->prepare_on_host(held.use, held.reason());
}

void HeldBuffers::prepare_on_device(Queue& queue, std::span<DeviceAddress> addresses) {
  for (const Held& held : held_) {
    const DeviceAddress base = held.buffer->prepare_on_device(queue, held.use, held.reason()).address;
    for (std::size_t index = 0; index < addresses.size(); ++index) {
      const BoundArray& array = arrays_[index];
      if (array.buffer == held.buffer) addresses[index] = base + array.offset_in_buffer();
    }
  }
}

void HeldBuffers::record(const Mark& launch) {
  for (const Held& held : held_) held.buffer->record_use(launch, held.use);
}

void HeldBuffers::record_failure(const Mark& launch) {
  for (const Held& held : held_) held.buffer->record_failed_use(launch, held.use);
}

void HeldBuffers::lend_to(const std::shared_ptr<Task>& task) {
  for (const Held& held : held_) held.buffer->add_task(task, held.use);
}

}  // namespace lambent::detail
