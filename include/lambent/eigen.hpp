// Lets kernels use Eigen's matrices, vectors and arrays of run-time size, and maps, references and blocks of them.
#pragma once

#include <lambent/lambent.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <concepts>
#include <span>

template <class Dense>
  requires std::derived_from<Dense, Eigen::DenseBase<Dense>> && (bool(Dense::Flags & Eigen::DirectAccessBit))
struct lambent::array_traits<Dense> {
  // A stride may be negative.
  static constexpr bool points_inside = !std::derived_from<Dense, Eigen::PlainObjectBase<Dense>>;

  static std::span<const typename Dense::Scalar> elements(const Dense& dense) {
    if (dense.size() == 0) return {dense.data(), std::size_t{0}};
    const Eigen::Index inner = dense.innerStride() * (dense.innerSize() - 1);
    const Eigen::Index outer = dense.outerStride() * (dense.outerSize() - 1);
    return {dense.data() + std::min<Eigen::Index>(inner, 0) + std::min<Eigen::Index>(outer, 0),
            dense.data() + std::max<Eigen::Index>(inner, 0) + std::max<Eigen::Index>(outer, 0) + 1};
  }
};
