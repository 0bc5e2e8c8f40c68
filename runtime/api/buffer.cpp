// The functions that lambent::buffer calls.
#include "memory/buffer.hpp"
#include "queue/handles.hpp"
#include "replay/recording.hpp"
#include "residency/host_code.hpp"
#include "residency/open_buffer.hpp"
#include "residency/table.hpp"
#include "support/extents.hpp"
#include "support/failure.hpp"

#include <cstring>

namespace lambent::detail {
namespace {

constexpr const char* unnamed = "a buffer";

int& open_views(Buffer& buffer, bool writable) { return writable ? buffer.open_write_views : buffer.open_read_views; }

}  // namespace

LAMBENT_API void lambent_buffer_retain(buffer_state* state) noexcept {
  if (state != nullptr) static_cast<Buffer*>(state)->references.fetch_add(1, std::memory_order_relaxed);
}

LAMBENT_API void lambent_buffer_release(buffer_state* state) noexcept {
  auto* buffer = static_cast<Buffer*>(state);
  if (buffer == nullptr) return;
  const std::size_t left = buffer->references.fetch_sub(1, std::memory_order_acq_rel) - 1;
  if (left == 1) close_if_abandoned(buffer);
  if (left != 0) return;
  const CallSite site({});
  // A kernel may have used its elements through a span.
  if (const OwnTable table; table) ignoring_errors([&] { table->forget(buffer->range()); });
  delete buffer;
}

buffer_handle create_buffer(const buffer_request& request) {
  const CallSite site(request.where);
  const Extents extents = check_extents({request.extents, request.dimensions}, "buffer");
  const bool copied = request.contents == initial_contents::copied;
  if (copied && request.source_count != static_cast<std::size_t>(extents.items)) {
    fail<usage_error>("a buffer of {} cannot be made from {} elements; give it exactly {}", extents.text(),
                      request.source_count, extents.items);
  }
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(extents.items, request.element_size, &bytes)) {
    fail<out_of_memory>("a buffer of {} elements of {} bytes exceeds the address space; use a smaller one",
                        extents.text(), request.element_size);
  }
  if (bytes == 0) return {};
  if (copied) salvaging([&] { fetch_for_runtime(request.source, bytes, "a buffer is made from it"); });
  auto* buffer = new Buffer(bytes, request.contents);
  if (copied) std::memcpy(buffer->host.data(), request.source, bytes);
  if (Recording* recording = Recording::active()) recording->add_new_buffer(*buffer, request.contents);
  return {buffer, 0, bytes};
}

void* claim_buffer_elements(buffer_state* state) {
  auto& buffer = static_cast<Buffer&>(*state);
  if (KernelAccessScope::active()) return buffer.host.data();
  const void* caller = outermost_caller(__builtin_return_address(0));
  const CallSite site(CallSite::where());
  refuse_while_recording("access to a buffer's elements from the host");
  salvaging([&] {
    if (open_lazily(buffer, Use::write, caller)) return;
    const std::lock_guard lock(buffer.mutex);
    buffer.prepare_on_host(Use::write, {unnamed, "the host uses an element"});
    buffer.allow_inline_access();
  });
  return buffer.host.data();
}

void* open_buffer_view(buffer_state* state, bool writable, std::source_location where) {
  if (state == nullptr) return nullptr;
  const void* caller = outermost_caller(__builtin_return_address(0));
  const CallSite site(where);
  refuse_while_recording("access to a buffer's elements from the host");
  auto& buffer = static_cast<Buffer&>(*state);
  const Use use = writable ? Use::write : Use::read;
  salvaging([&] {
    const bool is_lazy = open_lazily(buffer, use, caller);
    const std::lock_guard lock(buffer.mutex);
    if (!is_lazy)
      buffer.prepare_on_host(use, {unnamed, writable ? "the host opens it for writing" : "the host reads it"});
    ++open_views(buffer, writable);
  });
  lambent_buffer_retain(state);
  return buffer.host.data();
}

void close_buffer_view(buffer_state* state, bool writable) noexcept {
  if (state == nullptr) return;
  auto& buffer = static_cast<Buffer&>(*state);
  {
    const CallSite site({});
    const std::lock_guard lock(buffer.mutex);
    --open_views(buffer, writable);
  }
  lambent_buffer_release(state);
}

event prefetch_buffer(buffer_state* state, const queue& handle, std::source_location where) {
  const CallSite site(where);
  refuse_while_recording("prefetch");
  Queue& queue = access::state(handle);
  queue.await_host_side();
  if (state == nullptr) return access::make_event(queue.mark());

  auto& buffer = static_cast<Buffer&>(*state);
  const CopyReason reason{unnamed, "it is prefetched"};
  const std::lock_guard lock(buffer.mutex);
  buffer.check_views(Use::read, unnamed, queue.device);
  if (queue.accelerator == nullptr) {
    buffer.prepare_on_host(Use::read, reason);
    return access::make_event(queue.mark());
  }
  Buffer::Started started = buffer.prefetch(queue, reason);
  return access::make_event(std::move(started.end), std::move(started.timing));
}

snapshot snapshot_buffer(const buffer_handle& elements, const queue& handle, std::source_location where) {
  const CallSite site(where);
  refuse_while_recording("to_vector_async");
  if (elements.bytes == 0) return {};
  Queue& queue = access::state(handle);
  queue.await_host_side();

  auto& buffer = static_cast<Buffer&>(*elements.state);
  const std::lock_guard lock(buffer.mutex);
  buffer.check_views(Use::read, unnamed, queue.device);
  const std::shared_ptr<PinnedMemory> pinned =
      buffer.snapshot(queue, elements.offset, elements.bytes, {unnamed, "the host takes a snapshot"});
  return {{pinned, pinned->data()}, elements.bytes, access::make_event(pinned->arrival)};
}

void* native_buffer(const buffer_handle& elements, const queue& handle, std::source_location where) {
  if (elements.state == nullptr) return nullptr;
  const CallSite site(where);
  refuse_while_recording("buffer::native");
  Queue& queue = access::state(handle);
  queue.await_host_side();

  auto& buffer = static_cast<Buffer&>(*elements.state);
  const CopyReason reason{unnamed, "its native address is taken"};
  const std::lock_guard lock(buffer.mutex);
  buffer.check_views(Use::write, unnamed, queue.device);
  if (queue.accelerator == nullptr) {
    buffer.prepare_on_host(Use::write, reason);
    return buffer.host.data() + elements.offset;
  }
  const DeviceAddress first = buffer.prepare_on_device(queue, Use::write, reason).address + elements.offset;
  void* address = queue.accelerator->native_address(first);
  buffer.pin_on(*queue.accelerator);
  buffer.record_use(queue.mark(), Use::write);
  return address;
}

void subspan_out_of_range(std::size_t offset, std::size_t count, std::size_t size, std::source_location where) {
  const CallSite site(where);
  fail<usage_error>("subspan({}, {}) reaches past the end of a buffer of {} elements", offset, count, size);
}

}  // namespace lambent::detail
