// What lambent::buffer asks of the runtime. Every function accepts the null state of an empty buffer.
#pragma once

#include <lambent/detail/entry.hpp>
#include <lambent/detail/linkage.hpp>
#include <lambent/event.hpp>
#include <lambent/queue.hpp>
#include <lambent/range.hpp>

#include <cstddef>
#include <memory>
#include <source_location>

namespace lambent::detail {

// Of a buffer's first element, on the host and on every device.
inline constexpr std::size_t buffer_alignment = 256;

// The part of a buffer's state that inline code reads.
struct buffer_state {
  // The host's elements while they are the only current copy and nothing else uses them; otherwise null. Atomic.
  void* writable_elements = nullptr;
};

enum class initial_contents { unspecified, zeros, copied };

struct buffer_request {
  const extent* extents;
  std::size_t dimensions;
  std::size_t element_size;
  initial_contents contents;
  const void* source;
  std::size_t source_count;
  std::source_location where;
};

struct snapshot {
  std::shared_ptr<const void> elements;
  std::size_t bytes = 0;
  event arrival;
};

LAMBENT_API buffer_handle create_buffer(const buffer_request& request);
LAMBENT_API void* claim_buffer_elements(buffer_state* state);
// An open view also keeps the buffer alive.
LAMBENT_API void* open_buffer_view(buffer_state* state, bool writable, std::source_location where);
LAMBENT_API void close_buffer_view(buffer_state* state, bool writable) noexcept;
LAMBENT_API event prefetch_buffer(buffer_state* state, const queue& queue, std::source_location where);
LAMBENT_API snapshot snapshot_buffer(const buffer_handle& handle, const queue& queue, std::source_location where);
LAMBENT_API void* native_buffer(const buffer_handle& handle, const queue& queue, std::source_location where);
[[noreturn]] LAMBENT_API void subspan_out_of_range(std::size_t offset, std::size_t count, std::size_t size,
                                                   std::source_location where);

// What is about to happen to a handle, which its buffer's extents follow in memory. Only `made` comes afterwards.
enum class handle_event { made, copied, moved, exchanged, destroyed };

// How many recordings need to know: those being made, and those that swap handles. Atomic.
LAMBENT_API extern int handle_watchers;
LAMBENT_API void note_handle_event(handle_event event, buffer_handle* handle, const buffer_handle* other,
                                   std::size_t dimensions) noexcept;

// Does nothing in a kernel.
extern "C" inline void lambent_buffer_note(handle_event event, buffer_handle* handle,
                                           const buffer_handle* other = nullptr, std::size_t dimensions = 0) noexcept {
  if (__atomic_load_n(&handle_watchers, __ATOMIC_RELAXED) != 0) note_handle_event(event, handle, other, dimensions);
}

extern "C" inline void* lambent_buffer_elements(buffer_state* state) {
  if (state == nullptr) return nullptr;
  void* elements = __atomic_load_n(&state->writable_elements, __ATOMIC_ACQUIRE);
  return elements != nullptr ? elements : claim_buffer_elements(state);
}

}  // namespace lambent::detail
