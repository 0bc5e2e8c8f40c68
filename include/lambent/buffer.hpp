// An array that stays on the device between launches.
#pragma once

#include <lambent/buffer_view.hpp>
#include <lambent/detail/buffer_runtime.hpp>
#include <lambent/event.hpp>
#include <lambent/future.hpp>
#include <lambent/queue.hpp>
#include <lambent/range.hpp>

#include <cstddef>
#include <source_location>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace lambent {

struct uninitialized_t {
  explicit uninitialized_t() = default;
};
inline constexpr uninitialized_t uninitialized{};

namespace detail {

template <class T>
inline constexpr bool is_buffer = false;
template <class T, std::size_t N>
inline constexpr bool is_buffer<buffer<T, N>> = true;

template <class Range>
using element_of = std::remove_cvref_t<decltype(*std::data(std::declval<const Range&>()))>;

// A buffer is left out: to copy one always shares its elements.
template <class Range, class T>
concept host_range_of =
    !is_buffer<Range> && std::is_same_v<element_of<Range>, T> && requires(const Range& source) { std::size(source); };

struct buffer_access {
  static const buffer_handle& handle(const auto& elements) { return elements.handle_; }

  // Takes over the handle's reference.
  template <class Buffer>
  static Buffer adopt(const buffer_handle& handle) {
    Buffer made;
    made.handle_ = handle;
    lambent_buffer_note(handle_event::made, &made.handle_);
    made.shape_.extents[0] = handle.bytes / sizeof(typename Buffer::value_type);
    return made;
  }
  // The same, with the later extents of `shape`.
  template <class Buffer, std::size_t N>
  static Buffer adopt(const buffer_handle& handle, const range<N>& shape) {
    Buffer made = adopt<Buffer>(handle);
    for (std::size_t dimension = 1; dimension < N; ++dimension) {
      made.shape_.extents[dimension] = static_cast<std::size_t>(shape[dimension]);
      made.shape_.extents[0] /= made.shape_.extents[dimension];
    }
    return made;
  }
};

}  // namespace detail

// A handle: copies share the elements, and a const handle has mutable ones. The elements are in row-major order.
template <class T, std::size_t N = 1>
class buffer {
  static_assert(N >= 1 && N <= 3, "a lambent::buffer has 1, 2 or 3 dimensions");
  static_assert(std::is_object_v<T> && !std::is_const_v<T> && !std::is_volatile_v<T>,
                "a lambent::buffer's element type must not be const, volatile or a reference");
  static_assert(std::is_trivially_destructible_v<T> && !std::is_polymorphic_v<T>,
                "a lambent::buffer's elements are moved as bytes, so they must be trivially destructible and have no "
                "virtual functions");
  static_assert(alignof(T) <= detail::buffer_alignment,
                "a lambent::buffer's elements are aligned to 256 bytes at most");

  using location = std::source_location;

 public:
  using value_type = T;
  using size_type = std::size_t;
  using iterator = T*;

  buffer() = default;

  // Zeroed, uninitialised, or a copy of a contiguous host range with exactly that many elements.
  explicit buffer(const range<N>& shape, location where = location::current())
      : buffer(detail::initial_contents::zeros, shape, nullptr, 0, where) {}
  buffer(const range<N>& shape, uninitialized_t, location where = location::current())
      : buffer(detail::initial_contents::unspecified, shape, nullptr, 0, where) {}
  buffer(const detail::host_range_of<T> auto& source, const range<N>& shape, location where = location::current())
      : buffer(detail::initial_contents::copied, shape, std::data(source), std::size(source), where) {}

  explicit buffer(const detail::host_range_of<T> auto& source, location where = location::current())
    requires(N == 1)
      : buffer(source, range<1>(std::size(source)), where) {}

  // The same with the extents one by one.
  template <detail::integer Y, detail::integer X>
    requires(N == 2)
  buffer(Y rows, X columns, location where = location::current()) : buffer(range<2>(rows, columns), where) {}
  template <detail::integer Y, detail::integer X>
    requires(N == 2)
  buffer(Y rows, X columns, uninitialized_t, location where = location::current())
      : buffer(range<2>(rows, columns), uninitialized, where) {}
  template <detail::host_range_of<T> Range, detail::integer Y, detail::integer X>
    requires(N == 2)
  buffer(const Range& source, Y rows, X columns, location where = location::current())
      : buffer(source, range<2>(rows, columns), where) {}

  template <detail::integer Z, detail::integer Y, detail::integer X>
    requires(N == 3)
  buffer(Z planes, Y rows, X columns, location where = location::current())
      : buffer(range<3>(planes, rows, columns), where) {}
  template <detail::integer Z, detail::integer Y, detail::integer X>
    requires(N == 3)
  buffer(Z planes, Y rows, X columns, uninitialized_t, location where = location::current())
      : buffer(range<3>(planes, rows, columns), uninitialized, where) {}
  template <detail::host_range_of<T> Range, detail::integer Z, detail::integer Y, detail::integer X>
    requires(N == 3)
  buffer(const Range& source, Z planes, Y rows, X columns, location where = location::current())
      : buffer(source, range<3>(planes, rows, columns), where) {}

  // Kernels may use the members from here to subspan, which therefore touch the state only through entry.hpp's hooks.
  buffer(const buffer& other) noexcept : handle_(other.handle_), shape_(other.shape_) {
    detail::lambent_buffer_note(detail::handle_event::copied, &handle_, &other.handle_);
    detail::lambent_buffer_retain(handle_.state);
  }
  buffer(buffer&& other) noexcept : handle_(other.handle_), shape_(other.shape_) {
    detail::lambent_buffer_note(detail::handle_event::moved, &handle_, &other.handle_, N);
    other.handle_ = {};
    other.shape_ = {};
  }
  buffer& operator=(buffer other) noexcept {
    detail::lambent_buffer_note(detail::handle_event::exchanged, &handle_, &other.handle_, N);
    std::swap(handle_, other.handle_);
    std::swap(shape_, other.shape_);
    return *this;
  }
  ~buffer() {
    detail::lambent_buffer_note(detail::handle_event::destroyed, &handle_);
    detail::lambent_buffer_release(handle_.state);
  }

  std::size_t extent(std::size_t dimension) const { return shape_.extents[dimension]; }
  std::size_t size() const {
    if constexpr (N == 1) return extent(0);
    if constexpr (N == 2) return extent(0) * extent(1);
    if constexpr (N == 3) return extent(0) * extent(1) * extent(2);
  }
  bool empty() const { return size() == 0; }

  // On the host, element access counts as a write, and its result lasts until the next launch.
  T* data() const {
    void* first = static_cast<char*>(detail::lambent_buffer_elements(handle_.state)) + handle_.offset;
    return static_cast<T*>(first);
  }
  T* begin() const { return data(); }
  T* end() const { return data() + size(); }
  T& operator[](std::size_t index) const {
    T* element = data() + index;
    LAMBENT_SUBSCRIPT(element, index, handle_.bytes / sizeof(T), -1);
    return *element;
  }
  T& operator()(std::size_t index) const
    requires(N == 1)
  {
    return (*this)[index];
  }
  T& operator()(std::size_t row, std::size_t column) const
    requires(N == 2)
  {
    T* element = data() + (row * extent(1) + column);
    LAMBENT_SUBSCRIPT(element, row, extent(0), 0);
    LAMBENT_SUBSCRIPT(element, column, extent(1), 1);
    return *element;
  }
  T& operator()(std::size_t plane, std::size_t row, std::size_t column) const
    requires(N == 3)
  {
    T* element = data() + ((plane * extent(1) + row) * extent(2) + column);
    LAMBENT_SUBSCRIPT(element, plane, extent(0), 0);
    LAMBENT_SUBSCRIPT(element, row, extent(1), 1);
    LAMBENT_SUBSCRIPT(element, column, extent(2), 2);
    return *element;
  }

  // A buffer that shares `count` of the elements, or all from `offset` on.
  buffer<T, 1> subspan(std::size_t offset, std::size_t count, location where = location::current()) const {
    if (offset > size() || count > size() - offset) detail::subspan_out_of_range(offset, count, size(), where);
    buffer<T, 1> part;
    detail::lambent_buffer_note(detail::handle_event::copied, &part.handle_, &handle_);
    detail::lambent_buffer_retain(handle_.state);
    part.handle_ = {handle_.state, handle_.offset + offset * sizeof(T), count * sizeof(T)};
    part.shape_.extents[0] = count;
    return part;
  }
  buffer<T, 1> subspan(std::size_t offset, location where = location::current()) const {
    return subspan(offset, offset < size() ? size() - offset : 0, where);
  }

  // Leaves the devices' copies valid.
  buffer_view<const T> read(location where = location::current()) const { return {handle_, where}; }
  buffer_view<T> write(location where = location::current()) const { return {handle_, where}; }

  std::vector<T> to_vector(location where = location::current()) const {
    const buffer_view<const T> view = read(where);
    return std::vector<T>(view.begin(), view.end());
  }

  // The elements as the work submitted so far leaves them. Later work does not change the result.
  future<std::vector<T>> to_vector_async(const queue& queue = default_queue(),
                                         location where = location::current()) const {
    return future<std::vector<T>>(detail::snapshot_buffer(handle_, queue, where));
  }

  // Starts the copy to the queue's device now.
  event prefetch(const queue& queue = default_queue(), location where = location::current()) const {
    return detail::prefetch_buffer(handle_.state, queue, where);
  }

  // The CUDA device pointer, cl_mem or host pointer, current in the queue's order. Counts as a write.
  void* native(const queue& queue = default_queue(), location where = location::current()) const {
    return detail::native_buffer(handle_, queue, where);
  }

 private:
  template <class, std::size_t>
  friend class buffer;
  friend detail::buffer_access;

  struct dimensions {
    std::size_t extents[N];
  };

  buffer(detail::initial_contents contents, const range<N>& shape, const T* source, std::size_t count, location where)
      : handle_(detail::create_buffer(
            {detail::range_access::extents(shape), N, sizeof(T), contents, source, count, where})) {
    detail::lambent_buffer_note(detail::handle_event::made, &handle_);
    for (std::size_t dimension = 0; dimension < N; ++dimension) {
      shape_.extents[dimension] = static_cast<std::size_t>(shape[dimension]);
    }
  }

  detail::buffer_handle handle_{};
  dimensions shape_{};
};

template <class Range>
  requires(!detail::is_buffer<Range>)
buffer(const Range&) -> buffer<detail::element_of<Range>>;
template <class Range, detail::integer First, detail::integer... Rest>
buffer(const Range&, First, Rest...) -> buffer<detail::element_of<Range>, 1 + sizeof...(Rest)>;

}  // namespace lambent
