// Group-local memory whose size is chosen at run time.
#pragma once

#include <lambent/detail/builtins.hpp>
#include <lambent/detail/entry.hpp>
#include <lambent/range.hpp>

#include <cstddef>
#include <cstdint>
#include <source_location>
#include <type_traits>

namespace lambent {
namespace detail {

LAMBENT_API local_handle create_local_array(extent count, std::size_t element_size, std::size_t alignment,
                                            std::source_location where);

}  // namespace detail

// Made on the host and captured by a kernel over an nd_range, in which each group has elements of its own, at first
// uninitialised. It is a handle: copies name the same elements.
template <class T>
class local_array {
  static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= detail::local_alignment,
                "a lambent::local_array's elements must be trivially destructible, and aligned to 128 bytes at most");

 public:
  using value_type = T;

  template <detail::integer Count>
  explicit local_array(Count count, std::source_location where = std::source_location::current())
      : handle_(detail::create_local_array({static_cast<std::int64_t>(count), std::is_unsigned_v<Count>}, sizeof(T),
                                           alignof(T), where)) {}

  std::size_t size() const { return handle_.bytes / sizeof(T); }
  bool empty() const { return handle_.bytes == 0; }

  // Only in a kernel.
  T* data() const {
    return static_cast<T*>(detail::lambent_local_elements(handle_.identity, handle_.bytes, alignof(T)));
  }
  T* begin() const { return data(); }
  T* end() const { return data() + size(); }
  T& operator[](std::size_t index) const { return data()[index]; }

 private:
  detail::local_handle handle_;
};

}  // namespace lambent
