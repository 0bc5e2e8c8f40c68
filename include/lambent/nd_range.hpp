// A range that is divided into work-groups.
#pragma once

#include <lambent/range.hpp>

#include <cstddef>

namespace lambent {

// The group's extents must divide the global ones.
template <std::size_t N>
class nd_range {
 public:
  constexpr nd_range(const range<N>& global, const range<N>& group) : global_(global), group_(group) {}

  constexpr const range<N>& global() const { return global_; }
  constexpr const range<N>& group() const { return group_; }

 private:
  range<N> global_;
  range<N> group_;
};

template <detail::integer Global, detail::integer Group>
nd_range(Global, Group) -> nd_range<1>;

}  // namespace lambent
