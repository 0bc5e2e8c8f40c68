// A small matrix that the items of a work-group hold together, for writing kernels that use tensor cores.
#pragma once

#include <lambent/detail/tile_product.hpp>
#include <lambent/item.hpp>

namespace lambent {
namespace detail {

template <class Tile>
struct transposed_tile {
  const Tile& tile;
};

}  // namespace detail

// For a group of so many Items, all of which must make the same calls. Which of them calls a function for which
// element differs between devices.
template <class T, int Rows, int Columns, int Items>
class tile {
  static_assert(Items > 0 && Items % 32 == 0,
                "lambent: a tile needs a group of a multiple of 32 items, fixed in the item's type as in item<1, 128>");
  static_assert(Rows > 0 && Rows % 16 == 0 && (Columns == 1 || (Columns > 0 && Columns % 32 == 0)),
                "lambent: a tile has a multiple of 16 rows, and a multiple of 32 columns or just one");

  template <int Lanes>
  using layout = detail::tiles::layout<Lanes, Rows, Columns, Items>;

 public:
  using value_type = T;

  // Each element is element(row, column).
  template <class Function>
  static tile load(const Function& element) {
    return make([&](auto, int row, int column, int, int) { return element(row, column); });
  }

  // Calls put(row, column, element) once for each element.
  template <class Function>
  void store(const Function& put) const {
    detail::tiles::with_lanes([&](auto lanes) {
      using Own = layout<lanes>;
      if (Columns == 1 && Own::lane() != 0) return;
      Own::for_each([&](int row_slot, int column_slot) {
        put(Own::row(row_slot), Own::column(column_slot), at<lanes>(row_slot, column_slot));
      });
    });
  }

  // The tile of function(element, the others' elements...), or of function(row, column, element, ...) if it takes
  // those. Another tile of one column gives its element to the whole row.
  template <class Function, class... U, int... Widths>
  auto map(const Function& function, const tile<U, Rows, Widths, Items>&... others) const {
    static_assert(((Widths == Columns || Widths == 1) && ...),
                  "lambent: the tiles that map takes have the first one's columns, or just one");
    const auto element = [&](auto lanes, int row, int column, int row_slot, int column_slot) {
      if constexpr (std::is_invocable_v<const Function&, const T&, const U&...>) {
        return function(at<lanes>(row_slot, column_slot), others.template at<lanes>(row_slot, column_slot)...);
      } else {
        return function(row, column, at<lanes>(row_slot, column_slot),
                        others.template at<lanes>(row_slot, column_slot)...);
      }
    };
    return tile<decltype(element(std::integral_constant<int, 1>{}, 0, 0, 0, 0)), Rows, Columns, Items>::make(element);
  }

  // Combines each row's elements, in any order.
  template <class Op>
  tile<T, Rows, 1, Items> reduce_rows(const Op& op) const {
    return tile<T, Rows, 1, Items>::make([&](auto lanes, int, int, int row_slot, int) {
      using Own = layout<lanes>;
      T total = at<lanes>(row_slot, 0);
      Own::template repeat<Own::column_slots - 1>([&](int slot) { total = op(total, at<lanes>(row_slot, slot + 1)); });
      for (int distance = 1; Columns > 1 && distance < lanes; distance *= 2)
        total = op(total, Own::from_lane(total, Own::lane() ^ distance));
      return total;
    });
  }

  // Adds a times b. The types go together as they do for matmul, and this tile's is their sum's.
  template <class A, class B, int Terms>
  void add_product(const tile<A, Rows, Terms, Items>& a, const tile<B, Terms, Columns, Items>& b) {
    add<Terms, false>(a.elements_, b.elements_);
  }
  template <class A, class B, int Terms>
  void add_product(const tile<A, Rows, Terms, Items>& a, detail::transposed_tile<tile<B, Columns, Terms, Items>> b) {
    add<Terms, true>(a.elements_, b.tile.elements_);
  }
  // Only as the second factor of add_product.
  detail::transposed_tile<tile> transposed() const { return {*this}; }

 private:
  template <class, int, int, int>
  friend class tile;

  tile() = default;

  static tile make(const auto& element) {
    tile result;
    detail::tiles::with_lanes([&](auto lanes) {
      using Own = layout<lanes>;
      Own::for_each([&](int row_slot, int column_slot) {
        result.elements_[Own::place(row_slot, column_slot)] =
            element(lanes, Own::row(row_slot), Own::column(column_slot), row_slot, column_slot);
      });
    });
    return result;
  }

  template <int Lanes>
  const T& at(int row_slot, int column_slot) const {
    return elements_[layout<Lanes>::place(row_slot, column_slot)];
  }

  template <int Terms, bool IsTransposed, class A, class B>
  void add(const A* a, const B* b) {
    using detail::matrices::sum_for;
    constexpr bool is_possible = std::is_same_v<T, sum_for<A>> && std::is_same_v<T, sum_for<B>>;
    static_assert(
        is_possible,
        "lambent: add_product adds any two of half, bfloat16 and float to a tile of floats, doubles to doubles, "
        "or std::int8_t to ints; convert the elements with map");
    static_assert(Terms > 1 && Columns > 1,
                  "lambent: add_product takes no tile of one column; use map and reduce_rows");
    if constexpr (is_possible)
      detail::tiles::product<A, B, Rows, Terms, Columns, Items, IsTransposed>::add(elements_, a, b);
  }

  T elements_[detail::tiles::most_slots<Rows, Columns, Items>()];
};

// The tile whose elements are element(row, column), for the group of this item.
template <int Rows, int Columns, std::size_t N, int... Fixed, class Function>
auto load_tile(const item<N, Fixed...>& /*item*/, const Function& element) {
  using T = std::remove_cvref_t<std::invoke_result_t<const Function&, int, int>>;
  return tile<T, Rows, Columns, (1 * ... * Fixed)>::load(element);
}

}  // namespace lambent
