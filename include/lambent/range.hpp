// The extents of a launch or a buffer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace lambent {

namespace detail {

template <class T>
concept integer = std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= sizeof(std::int64_t);

// An extent as the user gave it. It is checked where it is used, since only there is the user's line known.
struct extent {
  std::int64_t value;
  bool is_unsigned;
};

struct range_access {
  static constexpr const extent* extents(const auto& shape) { return shape.extents_; }
};

}  // namespace detail

// The last dimension is the fastest.
template <std::size_t N>
class range {
  static_assert(N >= 1 && N <= 3, "a lambent::range has 1, 2 or 3 dimensions");

 public:
  template <detail::integer... Extent>
    requires(sizeof...(Extent) == N)
  constexpr range(Extent... extents) : extents_{{static_cast<std::int64_t>(extents), std::is_unsigned_v<Extent>}...} {}

  constexpr std::int64_t operator[](std::size_t dimension) const { return extents_[dimension].value; }

  // The number of items.
  constexpr std::int64_t size() const {
    std::int64_t product = 1;
    for (const detail::extent& extent : extents_) product *= extent.value;
    return product;
  }

 private:
  friend detail::range_access;

  detail::extent extents_[N];
};

template <detail::integer... Extent>
range(Extent...) -> range<sizeof...(Extent)>;

}  // namespace lambent
