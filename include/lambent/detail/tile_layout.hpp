// Which item of a group holds which element of a tile.
#pragma once

#include <lambent/detail/builtins.hpp>
#include <lambent/detail/hints.hpp>
#include <lambent/detail/unrolling.hpp>
#include <lambent/sub_group.hpp>

#include <type_traits>

namespace lambent::detail::tiles {

// With one lane a row, each item has whole rows, which suits a processor's vectors. With four it is the layout of
// CUDA's tensor cores, renumbered so that a lane has two neighbouring rows, and runs of 8 columns.
template <int Lanes, int Rows, int Columns, int Items>
struct layout {
  static constexpr int together = Lanes == 1 ? 1 : 2, run = 8;
  static constexpr int rows_in_turn = Items / Lanes * together;
  static constexpr int row_slots = (Rows + rows_in_turn - 1) / rows_in_turn * together;
  static constexpr int column_slots = Columns == 1 ? 1 : Columns / Lanes;

  static int team() { return int(unsigned(lambent_item_number()) / Lanes); }
  static int lane() { return int(unsigned(lambent_item_number()) % Lanes); }
  static int row(int slot) { return slot / together * rows_in_turn + team() * together + slot % together; }
  static int column(int slot) {
    return Lanes == 1 || Columns == 1 ? slot : slot / run * run * Lanes + lane() * run + slot % run;
  }
  // The same for all of a warp.
  static bool has_row(int slot) { return Rows % rows_in_turn == 0 || row(slot) < Rows; }
  // A tile of one column has the same for each.
  static int place(int row_slot, int column_slot) { return row_slot * column_slots + (Columns == 1 ? 0 : column_slot); }

  // On CUDA the elements must be in registers. Elsewhere to unroll would only take time.
  template <int Count>
  static void repeat(const auto& body) {
    if constexpr (Lanes == 1) {
      for (int number = 0; number < Count; ++number) body(number);
    } else {
      LAMBENT_UNROLLED for (int number = 0; number < Count; ++number) body(number);
    }
  }
  static void for_each_row(const auto& body) {
    repeat<row_slots>([&](int slot) {
      if (has_row(slot)) body(slot);
    });
  }
  static void for_each(const auto& body) {
    for_each_row([&](int row_slot) { repeat<column_slots>([&](int column_slot) { body(row_slot, column_slot); }); });
  }

  // The `value` of that lane of the row.
  template <class T>
  static T from_lane(T value, int other) {
    if constexpr (Lanes == 1) {
      return value;
    } else {
      return shuffle_bytes(value, team() * Lanes % 32 + other, ~0U);
    }
  }
};

template <int Rows, int Columns, int Items>
constexpr int most_slots() {
  using One = layout<1, Rows, Columns, Items>;
  using Four = layout<4, Rows, Columns, Items>;
  constexpr int of_one = One::row_slots * One::column_slots, of_four = Four::row_slots * Four::column_slots;
  return of_one > of_four ? of_one : of_four;
}

// Calls `body` with this device's lanes a row, as a constant.
void with_lanes(const auto& body) {
  if (lambent_cuda_level() != 0) {
    body(std::integral_constant<int, 4>{});
  } else {
    body(std::integral_constant<int, 1>{});
  }
}

}  // namespace lambent::detail::tiles
