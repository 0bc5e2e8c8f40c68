// Access from the host to all of a buffer's elements at once.
#pragma once

#include <lambent/detail/buffer_runtime.hpp>

#include <cstddef>
#include <source_location>
#include <span>
#include <type_traits>
#include <utility>

namespace lambent {

template <class T, std::size_t N>
class buffer;

// A std::span that stays current while it lives: a launch that would make it stale throws usage_error instead.
template <class T>
class buffer_view : public std::span<T> {
 public:
  buffer_view(buffer_view&& other) noexcept
      : std::span<T>(std::exchange(other.elements(), {})), state_(std::exchange(other.state_, nullptr)) {}

  buffer_view& operator=(buffer_view other) noexcept {
    std::swap(elements(), other.elements());
    std::swap(state_, other.state_);
    return *this;
  }

  ~buffer_view() { detail::close_buffer_view(state_, writable); }

 private:
  template <class, std::size_t>
  friend class buffer;

  static constexpr bool writable = !std::is_const_v<T>;

  buffer_view(const detail::buffer_handle& handle, std::source_location where) : state_(handle.state) {
    void* first = static_cast<char*>(detail::open_buffer_view(state_, writable, where)) + handle.offset;
    elements() = std::span<T>(static_cast<T*>(first), handle.bytes / sizeof(T));
  }

  std::span<T>& elements() { return *this; }

  detail::buffer_state* state_;
};

}  // namespace lambent
