// One item of an nd_range: where it is, and what it can do together with its work-group.
#pragma once

#include <lambent/detail/builtins.hpp>
#include <lambent/detail/entry.hpp>
#include <lambent/detail/group_scan.hpp>
#include <lambent/sub_group.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace lambent {
namespace detail {

struct item_place {
  std::int64_t group_id[3];
  std::int64_t group_count[3];
  int local_id[3];
  int local_size[3];
};

}  // namespace detail

// `item<2, 16, 16>` also fixes the group's extents, which makes for faster code. Every item of a group must make the
// same calls of barrier, local and the group operations, or none may.
template <std::size_t N, int... Fixed>
class item {
  static_assert(N >= 1 && N <= 3, "a lambent::item has 1, 2 or 3 dimensions");
  static_assert(sizeof...(Fixed) == 0 || sizeof...(Fixed) == N,
                "fix the group's extent in every dimension, or in none");
  static_assert(((Fixed > 0) && ...), "a group's extents must be positive");

 public:
  // A helper that takes any item<N> takes one with fixed extents too.
  template <int... Other>
    requires(sizeof...(Fixed) == 0 && sizeof...(Other) == N)
  item(const item<N, Other...>& other) : place_(other.place_) {}

  std::int64_t global_id(int d) const { return group_id(d) * local_size(d) + local_id(d); }
  std::int64_t global_size(int d) const { return group_count(d) * local_size(d); }
  std::int64_t group_id(int d) const { return place_.group_id[d]; }
  std::int64_t group_count(int d) const { return place_.group_count[d]; }
  int local_id(int d) const { return place_.local_id[d]; }
  int local_size(int d) const { return place_.local_size[d]; }

  std::int64_t global_id() const
    requires(N == 1)
  {
    return global_id(0);
  }
  std::int64_t global_size() const
    requires(N == 1)
  {
    return global_size(0);
  }
  std::int64_t group_id() const
    requires(N == 1)
  {
    return group_id(0);
  }
  std::int64_t group_count() const
    requires(N == 1)
  {
    return group_count(0);
  }
  int local_id() const
    requires(N == 1)
  {
    return local_id(0);
  }
  int local_size() const
    requires(N == 1)
  {
    return local_size(0);
  }

  // The item's place in its group, and the group's size, over all dimensions. This is the order of group operations.
  int local_linear_id() const {
    int id = local_id(0);
    if constexpr (N > 1) id = id * local_size(1) + local_id(1);
    if constexpr (N > 2) id = id * local_size(2) + local_id(2);
    return id;
  }
  int local_linear_size() const { return local_size(0) * (N > 1 ? local_size(1) : 1) * (N > 2 ? local_size(2) : 1); }

  // All items of the group meet. Orders local and global memory.
  void barrier() const { detail::lambent_barrier(); }

  // Like a declaration, each call gives a new, uninitialised object that the group shares.
  template <class T>
  T& local() const {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= detail::local_alignment,
                  "an object in local memory must be trivially destructible, and aligned to 128 bytes at most");
    return *static_cast<T*>(detail::lambent_local(sizeof(T), alignof(T)));
  }

  // Across the group, in item order, so `op` need only be associative.
  template <class T, class Op>
  T reduce(T x, Op op) const {
    return detail::group_scan<T>(sub_group(), x, op).total(op);
  }
  template <class T, class Op>
  T inclusive_scan(T x, Op op) const {
    return detail::group_scan<T>(sub_group(), x, op).inclusive(op);
  }
  // Accumulates in a type that holds both `x` and `init`.
  template <class X, class Init, class Op, class T = std::common_type_t<X, Init>>
  T exclusive_scan(X x, Init init, Op op) const {
    return detail::group_scan<T>(sub_group(), x, op).exclusive(init, op);
  }
  // The `x` of the item whose local_linear_id is `from`.
  template <class T>
  T broadcast(T x, int from) const {
    T* slot = detail::claim_exchange<T>();
    if (local_linear_id() == from) *slot = x;
    barrier();
    return *slot;
  }

  lambent::sub_group sub_group() const { return {local_linear_id(), local_linear_size()}; }

 private:
  friend detail::item_access;
  template <std::size_t, int...>
  friend class item;

  explicit item(const detail::item_place& place) : place_(place) {}

  template <class... Id>
  static item on_device(Id... id) {
    using detail::value_kind;
    constexpr int fixed[] = {Fixed..., 0, 0, 0};
    const std::int64_t ids[] = {id...};
    return [&]<std::size_t... d>(std::index_sequence<d...>) {
      return item({{ids[d]...},
                   {detail::lambent_launch_value(value_kind::group_count, d)...},
                   {int(ids[N + d])...},
                   {(fixed[d] != 0 ? fixed[d] : int(detail::lambent_launch_value(value_kind::group_size, d)))...}});
    }(std::make_index_sequence<N>{});
  }

  detail::item_place place_;
};

}  // namespace lambent
