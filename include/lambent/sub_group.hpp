// The items of a group that run in step: a warp on CUDA, and one item elsewhere.
#pragma once

#include <lambent/detail/builtins.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace lambent {

template <std::size_t N, int... Fixed>
class item;

namespace detail {
template <class T>
class group_scan;

template <class T>
T shuffle_bytes(T x, int lane, std::uint32_t lanes) {
  static_assert(std::is_trivially_destructible_v<T>, "a shuffled value is moved as bytes");
  std::uint32_t words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, static_cast<const void*>(&x), sizeof(T));
  for (std::size_t k = 0; k < sizeof words / 4; ++k) words[k] = lambent_shuffle(words[k], lane, lanes);
  __builtin_memcpy(static_cast<void*>(&x), words, sizeof(T));
  return x;
}
}  // namespace detail

// Lanes are consecutive items. Every item of a sub-group must make the same calls, or none may.
class sub_group {
 public:
  int id() const { return int(position_ / size()); }
  int lane() const { return int(position_ % size()); }
  // The device's. The last sub-group has fewer items when this does not divide the group's size.
  int size() const { return detail::lambent_sub_group_size(); }

  // Orders memory among the sub-group's items.
  void barrier() const { detail::lambent_sub_group_barrier(mask()); }

  // The `x` of the item in `lane`.
  template <class T>
  T shuffle(T x, int lane) const {
    return detail::shuffle_bytes(x, lane, mask());
  }

  // Bit k is set if the item in lane k passes true.
  std::uint64_t ballot(bool predicate) const { return detail::lambent_ballot(predicate, mask()); }
  bool any(bool predicate) const { return ballot(predicate) != 0; }
  bool all(bool predicate) const { return ballot(!predicate) == 0; }

  // In lane order, so `op` need only be associative.
  template <class T, class Op>
  T inclusive_scan(T x, Op op) const {
    for (int distance = 1; distance < size(); distance *= 2) {
      T earlier = shuffle(x, lane() >= distance ? lane() - distance : 0);
      if (lane() >= distance) x = op(earlier, x);
    }
    return x;
  }
  template <class T, class Op>
  T reduce(T x, Op op) const {
    return shuffle(inclusive_scan(x, op), items() - 1);
  }

 private:
  template <std::size_t, int...>
  friend class item;
  template <class>
  friend class detail::group_scan;

  sub_group(int position, int group_size) : position_(position), group_size_(group_size) {}

  int items() const {
    const int rest = int(group_size_ - id() * size());
    return rest < size() ? rest : size();
  }
  std::uint32_t mask() const { return group_size_ % size() == 0 ? ~0U >> (32 - size()) : ~0U >> (32 - items()); }

  unsigned position_;
  unsigned group_size_;
};

}  // namespace lambent
