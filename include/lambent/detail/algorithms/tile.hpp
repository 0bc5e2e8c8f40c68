// One item's part in a tile: which elements it takes, and how it combines its results with the other items'.
//
// Operators have no known identity and may fault, so none is ever applied to a place past the last element.
#pragma once

#include <lambent/detail/algorithms/launch.hpp>
#include <lambent/detail/algorithms/values.hpp>
#include <lambent/item.hpp>

#include <cstdint>

namespace lambent::detail::algorithms {

// From the element at `begin` to the one before `end`, of which there must be one.
template <class Source, class Op, class T = typename Source::value_type>
T fold_briefly(const Source& source, std::int64_t begin, std::int64_t end, const Op& op) {
  T sum = source[begin];
  LAMBENT_ROLLED for (std::int64_t i = begin + 1; i < end; ++i) sum = static_cast<T>(op(sum, T(source[i])));
  return sum;
}

// Combines the values of the first `count` lanes, in their order. The result is lane 0's.
template <int Lanes, class T, class Op>
T fold_lanes(const sub_group& lanes, T x, int count, const Op& op) {
  LAMBENT_UNROLLED for (int distance = 1; distance < Lanes; distance *= 2) {
    const T later = lanes.shuffle(x, (lanes.lane() + distance) % Lanes);
    if (lanes.lane() + distance < count) x = static_cast<T>(op(x, later));
  }
  return x;
}

// A value from each of Count teams, in local memory.
template <class T, int Count>
class team_totals {
 public:
  explicit team_totals(const auto& it) : slots_(it.template local<T[Count]>()) {}

  T& operator[](int team) const { return slots_[team]; }

  // All items call this, once the first `count` teams have stored their values.
  void share(const auto& it, int count, const auto& op) const {
    it.barrier();
    if constexpr (run > 1) {
      const int first = it.local_id() * run, end = smaller(first + run, count);
      LAMBENT_ROLLED for (int k = first + 1; k < end; ++k) slots_[k] = static_cast<T>(op(slots_[k - 1], slots_[k]));
      it.barrier();
    }
  }

  // The values of the first `count` teams, combined.
  running<T> first(int count, const auto& op) const {
    running<T> sum;
    if (count > 0) sum = running<T>(slots_[smaller(run, count) - 1]);
    for (int k = run; k < Count; k += run)
      if (k < count) sum = running<T>(static_cast<T>(op(*sum, slots_[smaller(k + run, count) - 1])));
    return sum;
  }

 private:
  // Many values are first scanned in runs, whose odd length keeps them on different banks.
  static constexpr int run = Count <= 16 ? 1 : 17;

  T* slots_;
};

template <tile_shape Shape>
class tile {
 public:
  // The tile that starts at element `first`, cut short at `end`.
  tile(const item<1, Shape.group_size>& own, std::int64_t first, std::int64_t end)
      : it(own),
        team(static_cast<int>(static_cast<unsigned>(it.local_id()) / Shape.lanes)),
        lane(static_cast<int>(static_cast<unsigned>(it.local_id()) % Shape.lanes)),
        count(static_cast<int>(smaller<std::int64_t>(end - first, Shape.size()))),
        offset_(team * Shape.span() + lane * Shape.width),
        start_(first + offset_) {}

  const item<1, Shape.group_size> it;
  const int team, lane, count;

  bool is_full() const { return count == Shape.size(); }

  // An item's elements are numbered row by row.
  std::int64_t index_of(int element) const { return start_ + step_to(element); }
  bool has(int element) const { return is_known_full_ || step_to(element) < count - offset_; }

  // Calls `work` with this tile, in a copy of its code without tests if it is full.
  void specialized(const auto& work) const {
    if (Shape.lanes > 1 && is_full()) {
      tile full(it, start_ - offset_, start_ - offset_ + Shape.size());
      full.is_known_full_ = true;
      work(full);
    } else {
      work(*this);
    }
  }

  // Calls `visit` with the number and the index of each of this item's elements. A full tile gets straight code, in
  // which accesses merge.
  void for_each(const auto& visit) const {
    if (is_full()) {
      LAMBENT_UNROLLED for (int k = 0; k < Shape.per_item(); ++k) visit(k, index_of(k));
    } else {
      LAMBENT_UNROLLED for (int k = 0; k < Shape.per_item(); ++k) if (has(k)) visit(k, index_of(k));
    }
  }

  // Calls `visit` with k and k * group_size + local_id for each such place in the tile.
  void for_each_slot(const auto& visit) const {
    if (is_full()) {
      LAMBENT_UNROLLED for (int k = 0; k < Shape.per_item(); ++k) visit(k, k * Shape.group_size + it.local_id());
    } else {
      LAMBENT_UNROLLED for (int k = 0; k < Shape.per_item();
                            ++k) if (const int slot = k * Shape.group_size + it.local_id(); slot < count)
          visit(k, slot);
    }
  }

  // Of the item's elements in each row, for a source that is only folded.
  template <class Source, class Op, class T = typename Source::value_type>
  void fold_rows(const Source& source, registers<T, Shape.rows>& sums, const Op& op) const {
    if (is_full()) {
      LAMBENT_UNROLLED for (int k = 0; k < Shape.per_item(); ++k) {
        const T x = source[index_of(k)];
        T& sum = sums[k / Shape.width];
        sum = k % Shape.width == 0 ? x : static_cast<T>(op(sum, x));
      }
      return;
    }
    LAMBENT_UNROLLED for (int row = 0; row < Shape.rows; ++row) {
      const int k = row * Shape.width, length = smaller(count - offset_ - step_to(k), Shape.width);
      if (length > 0) sums[row] = fold_briefly(source, index_of(k), index_of(k) + length, op);
    }
  }

  // How many of the team's lanes have an element in the row. May be negative.
  int lanes_in(int row) const {
    const int elements = count - team * Shape.span() - step_to(row * Shape.width);
    return smaller((elements + Shape.width - 1) / Shape.width, Shape.lanes);
  }

  // Replaces each row's sum by that of all in the team's span before it, which for the first lane's first row is
  // nothing. Returns the span's sum. Rows for which `is_present` fails must be last; they spoil that sum.
  template <class T, class Op>
  T scan_span(registers<T, Shape.rows>& sums, const auto& is_present, const Op& op) const {
    static_assert(Shape.lanes > 1 || Shape.rows == 1);
    if constexpr (Shape.lanes == 1) return sums[0];
    const sub_group lanes = it.sub_group();
    T total = sums[0];
    LAMBENT_UNROLLED for (int row = 0; row < Shape.rows; ++row) {
      T x = sums[row];
      LAMBENT_UNROLLED for (int distance = 1; distance < Shape.lanes; distance *= 2) {
        const T earlier = lanes.shuffle(x, (lane - distance) & (Shape.lanes - 1));
        if (lane >= distance && is_present(row)) x = static_cast<T>(op(earlier, x));
      }
      if (row > 0 && is_present(row)) x = static_cast<T>(op(total, x));
      const T earlier = lanes.shuffle(x, (lane - 1) & (Shape.lanes - 1));
      sums[row] = lane > 0 ? earlier : total;
      total = lanes.shuffle(x, Shape.lanes - 1);
    }
    return total;
  }

 private:
  static constexpr int step_to(int element) {
    return element / Shape.width * Shape.lanes * Shape.width + element % Shape.width;
  }

  int offset_;
  std::int64_t start_;
  bool is_known_full_ = false;
};

}  // namespace lambent::detail::algorithms
