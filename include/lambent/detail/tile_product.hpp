// Adds the product of two tiles to a third. The second factor passes through local memory, since all items need it.
#pragma once

#include <lambent/detail/matrix_elements.hpp>
#include <lambent/detail/tile_layout.hpp>

namespace lambent::detail::tiles {

// If IsTransposed, `b` is of Columns x Terms. The pointers are to an item's own elements.
template <class A, class B, int Rows, int Terms, int Columns, int Items, bool IsTransposed>
class product {
  using Sum = matrices::sum_for<A>;
  // Converted once, where there is room.
  using Staged = std::conditional_t<Terms * Columns * sizeof(Sum) <= (16 << 10), Sum, B>;

  template <int Lanes>
  using OfA = layout<Lanes, Rows, Terms, Items>;
  template <int Lanes>
  using OfB = layout<Lanes, IsTransposed ? Columns : Terms, IsTransposed ? Terms : Columns, Items>;
  template <int Lanes>
  using OfSums = layout<Lanes, Rows, Columns, Items>;

 public:
  static void add(Sum* sums, const A* a, const B* b) {
    void* memory = lambent_local(Terms * Columns * sizeof(Staged), alignof(Words));
    if constexpr (half_or_bfloat16<A> && std::is_same_v<A, B>) {
      if (lambent_cuda_level() >= 80) return on_tensor_cores(sums, a, b, static_cast<Words*>(memory));
    }
    with_lanes([&](auto lanes) { term_by_term<lanes>(sums, a, b, static_cast<Staged*>(memory)); });
  }

 private:
  // NOLINTBEGIN(bugprone-signed-char-misuse): these bytes are numbers
  template <int Lanes>
  static void term_by_term(Sum* sums, const A* a, const B* b, Staged* staged) {
    using Own = OfSums<Lanes>;
    OfB<Lanes>::for_each([&](int row_slot, int column_slot) {
      const int row = OfB<Lanes>::row(row_slot), column = OfB<Lanes>::column(column_slot);
      staged[IsTransposed ? column * Columns + row : row * Columns + column] =
          static_cast<Staged>(b[OfB<Lanes>::place(row_slot, column_slot)]);
    });
    lambent_barrier();
    constexpr int run = Own::run;
    for (int first = 0; first < Terms; first += run) {
      Own::for_each_row([&](int row_slot) {
        Own::template repeat<run>([&](int step) {
          const A* own = &a[OfA<Lanes>::place(row_slot, first / (run * Lanes) * run + step)];
          const auto factor = static_cast<Sum>(Own::from_lane(*own, first / run % Lanes));
          Own::template repeat<Own::column_slots>([&](int column_slot) {
            Sum& sum = sums[Own::place(row_slot, column_slot)];
            const auto other = static_cast<Sum>(staged[(first + step) * Columns + Own::column(column_slot)]);
            sum = static_cast<Sum>(static_cast<matrices::wrapping<Sum>>(sum) + factor * other);
          });
        });
      });
    }
  }
  // NOLINTEND(bugprone-signed-char-misuse)

  // For each patch of 32 x 32 of `b`, a lane needs 4 pairs of terms of 4 columns. Those are 4 of these, each along
  // whichever of the two the writer has.
  struct alignas(16) Words {
    std::uint32_t each[4];
  };

  // Scrambled, so that neither the writers nor the readers meet in a bank.
  static unsigned place_of(unsigned patch_of_terms, unsigned patch_of_columns, unsigned number, unsigned team,
                           unsigned lane) {
    return ((patch_of_terms * (Columns / 32) + patch_of_columns) * 4 + number) * 32 +
           ((4 * team + lane) ^ (team / 2) ^ (number % 2 * 4));
  }

  static std::uint32_t pair(B low, B high) { return low.bits() | std::uint32_t{high.bits()} << 16; }

  static void stage_words(const B* b, Words* staged) {
    using Own = OfB<4>;
    Own::for_each_row([&](int row_slot) {
      const unsigned row = Own::row(row_slot / 2 * 2), odd = row_slot % 2, lane = Own::lane();
      Own::template repeat<Own::column_slots / 8>([&](int patch) {
        Words& words = staged[IsTransposed ? place_of(patch, row / 32, row / 2 % 4, row / 8 % 4 * 2 + odd, lane)
                                           : place_of(row / 32, patch, row / 2 % 4, 2 * lane + odd, row / 8 % 4)];
        Own::template repeat<4>([&](int number) {
          const int column_slot = 8 * patch + 2 * number;
          words.each[number] =
              IsTransposed ? pair(b[Own::place(row_slot, column_slot)], b[Own::place(row_slot, column_slot + 1)])
                           : pair(b[Own::place(row_slot - odd, column_slot + odd)],
                                  b[Own::place(row_slot - odd + 1, column_slot + odd)]);
        });
      });
    });
  }

  // Of two rows of slots, 16 terms and two columns of slots.
  static void multiply(float* upper, const A* a, std::uint32_t b_low, std::uint32_t b_high) {
    float* lower = upper + OfSums<4>::column_slots;
    const A* below = a + OfA<4>::column_slots;
    float results[4];
    OfA<4>::template repeat<4>([&](int which) {
      results[which] = lambent_warp_product(matrices::format_of<A>, which, pair(a[0], a[1]), pair(below[0], below[1]),
                                            pair(a[2], a[3]), pair(below[2], below[3]), b_low, b_high, upper[0],
                                            upper[1], lower[0], lower[1]);
    });
    upper[0] = results[0], upper[1] = results[1], lower[0] = results[2], lower[1] = results[3];
  }

  static void on_tensor_cores(float* sums, const A* a, const B* b, Words* staged) {
    using Own = OfSums<4>;
    stage_words(b, staged);
    lambent_barrier();
    Own::template repeat<Terms / 32 * (Columns / 32)>([&](int patch) {
      const int of_terms = patch / (Columns / 32), of_columns = patch % (Columns / 32);
      Words words[4];
      Own::template repeat<4>([&](int number) {
        words[number] = staged[place_of(of_terms, of_columns, number, Own::team() % 8U, Own::lane())];
      });
      const auto word = [&](int column, int terms) {
        return IsTransposed ? words[column].each[terms] : words[terms].each[column];
      };
      Own::template repeat<Own::row_slots / 2>([&](int rows) {
        if (!Own::has_row(2 * rows)) return;
        Own::template repeat<8>([&](int step) {
          const int half = step / 4, column = step % 4;
          multiply(&sums[Own::place(2 * rows, 8 * of_columns + 2 * column)],
                   &a[OfA<4>::place(2 * rows, 8 * of_terms + 4 * half)], word(column, 2 * half),
                   word(column, 2 * half + 1));
        });
      });
    });
  }
};

}  // namespace lambent::detail::tiles
