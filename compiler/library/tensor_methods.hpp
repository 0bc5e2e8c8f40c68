// The three ways in which a warp multiplies what a stage holds. Its sums are pieces, of which each lane has 16.
// `rows_of_pieces` of them lie under each other, and the rest beside those.
#pragma once

#include "tensor_stages.hpp"

namespace {

inline constexpr int piece_sums = 16;

struct Place {
  int row, column;
};

struct Lane {
  int warp, number;
  Place corner;  // of the warp's sums in the tile

  int team() const { return number / 4; }
  int in_team() const { return number % 4; }
};

// Four warps together, from local memory, while their threads go on. For each 8 columns a lane has a pair in one row,
// and a pair 8 rows below.
template <class Kind>
struct Wgmma {
  static constexpr bool runs_behind = true;
  static constexpr int neighbours = 2;
  static constexpr int rows_of_pieces(int /*width*/) { return 2; }
  static constexpr int sum_of(int piece, int number) {
    return piece / 2 * 2 * piece_sums + number / 2 * 4 + piece % 2 * 2 + number % 2;
  }
  static Place place_in_piece(const Lane& lane, int number) {
    return {lane.team(), number / 2 * 8 + lane.in_team() * 2};
  }

  // A factor's start, the distance between its boxes, that between sets of 8 runs, and the shuffle.
  static Long describe(Address start) {
    constexpr Word box_bytes = Kind::depth * tensor::line_bytes, set_bytes = 8 * tensor::line_bytes,
                   by_128_bytes = 1U << 30;
    return Long{set_bytes / 16 | by_128_bytes} << 32 | ((start & 0x3ffff) / 16 + (box_bytes / 16 << 16));
  }

  template <int Width>
  static void add(typename Kind::Sum* sums, const Lane& lane, const Ring& ring) {
    const Address of_rows = ring.part_of(tensor::rows) + lane.warp / 4 * 64 * tensor::line_bytes;
    begin_products();
#pragma unroll
    for (int term = 0; term < Kind::depth; term += Kind::depth / 4) {
      lambent_start_product(sums, Width, describe(of_rows) + Kind::place_of(tensor::rows, 0, term) / 16,
                            describe(ring.part_of(tensor::columns)) + Kind::place_of(tensor::columns, 0, term) / 16);
    }
    commit_products();
  }
};

// One warp, from its registers, with the sums dealt out likewise.
template <class Kind>
struct Mma {
  using Fragment = typename Kind::Register[4];
  static constexpr bool runs_behind = false;
  static constexpr int step_terms = Kind::size == 8 ? 8 : 32 / Kind::size;
  static constexpr int neighbours = 2;
  static constexpr int rows_of_pieces(int /*width*/) { return 2; }
  static constexpr int sum_of(int piece, int number) { return piece * piece_sums + number; }
  static Place place_in_piece(const Lane& lane, int number) {
    return {lane.team() + number / 2 % 2 * 8, number / 4 * 8 + lane.in_team() * 2};
  }

  // Of 16 lines and one step. The second and the fourth are for the later 8 lines.
  static void load(Word (&fragment)[4], int lane, Address part, int side, int line, int term) {
    const bool along_terms = Kind::lies_along_terms(side);
    line += lane / 8 % 2 * 8 + (along_terms ? lane % 8 : 0);
    term += lane / 16 * (step_terms / 2) + (along_terms ? 0 : lane % 8);
    load_matrices(fragment, part + Kind::place_of(side, line, term), !along_terms);
  }

  // The terms are dealt out so that a warp's loads lie in all the banks, whichever way the stage lies.
  static void load(double (&fragment)[4], int lane, Address part, int side, int line, int term) {
    const int own_term = lane % 2 * 3 + lane / 2 % 2 * 12;
#pragma unroll
    for (int each = 0; each < 4; ++each)
      fragment[each] = load_double(
          part + Kind::place_of(side, line + each % 2 * 8 + lane / 4, own_term ^ (term / 2 + each / 2 * 2)));
  }

  static void multiply(float* sums, const Word* a, Word b0, Word b1) {
    lambent_format() == tensor::halves ? multiply_halves(sums, a, b0, b1) : multiply_bfloat16s(sums, a, b0, b1);
  }
  static void multiply(Word* sums, const Word* a, Word b0, Word b1) { multiply_bytes(sums, a, b0, b1); }
  static void multiply(double* sums, const double* a, double b0, double b1) {
    multiply_doubles<Kind::is_hopper>(sums, a, b0, b1);
  }

  template <int Width>
  static void add(typename Kind::Sum* sums, const Lane& lane, const Ring& ring) {
#pragma unroll
    for (int term = 0; term < Kind::depth; term += step_terms) {
      Fragment of_rows[2];
      load(of_rows[0], lane.number, ring.part_of(tensor::rows), tensor::rows, lane.corner.row, term);
      load(of_rows[1], lane.number, ring.part_of(tensor::rows), tensor::rows, lane.corner.row + 16, term);
#pragma unroll
      for (int column = 0; column < Width / 2; column += 16) {
        Fragment of_columns;
        load(of_columns, lane.number, ring.part_of(tensor::columns), tensor::columns, lane.corner.column + column,
             term);
#pragma unroll
        for (int part = 0; part < 4; ++part) {
          const int half = part / 2, piece = column / 32 * 2 + part % 2;
          multiply(&sums[piece * piece_sums + (column % 32 / 8 + half) * 4], of_rows[part % 2], of_columns[half],
                   of_columns[half + 2]);
        }
      }
    }
  }
};

// Ordinary multiply-adds, since tensor cores would round floats. In a piece a lane has 2 rows of 8 columns.
template <class Kind>
struct Fma {
  static constexpr bool runs_behind = false;
  static constexpr int neighbours = 1, step_terms = 4, unrolled_terms = 16;
  static constexpr int rows_of_pieces(int width) { return width > tensor::narrowest_tile ? 4 : 2; }
  static constexpr int sum_of(int piece, int number) { return piece * piece_sums + number; }

  // Lines that lie together are read together. Otherwise the lanes' lines are neighbours, and so in different banks.
  static int line_in_piece(const Lane& lane, int side, int number) {
    if (side == tensor::rows) return Kind::lies_along_terms(side) ? lane.team() + 8 * number : 2 * lane.team() + number;
    return Kind::lies_along_terms(side) ? lane.in_team() + 4 * number
                                        : number / 4 * 16 + 4 * lane.in_team() + number % 4;
  }
  static Place place_in_piece(const Lane& lane, int sum) {
    return {line_in_piece(lane, tensor::rows, sum / 8), line_in_piece(lane, tensor::columns, sum % 8)};
  }

  template <int Side, int Lines>
  static void load(float (&values)[Lines][step_terms], const Lane& lane, Address part, int term) {
    constexpr int in_piece = Side == tensor::rows ? 2 : 8, together = Side == tensor::rows ? 2 : 4;
    part += (Side == tensor::rows ? lane.corner.row : lane.corner.column) * tensor::line_bytes;
    // What is known here stands apart, so that it becomes the instruction's offset.
    const auto address = [&](int number, int step) {
      const int further =
          number / in_piece * (Side == tensor::rows ? 16 : 32) + line_in_piece({}, Side, number % in_piece);
      const int own = line_in_piece(lane, Side, 0);
      return Kind::lies_along_terms(Side)
                 ? part + Kind::place_of(Side, own + further % 8, term) + further / 8 * 8 * tensor::line_bytes
                 : part + Kind::place_of(Side, own, 0) + term * tensor::line_bytes +
                       Kind::place_of(Side, further, step);
    };
    if (Kind::lies_along_terms(Side)) {
#pragma unroll
      for (int number = 0; number < Lines; ++number) load_floats<step_terms>(values[number], address(number, 0));
      return;
    }
#pragma unroll
    for (int first = 0; first < Lines * step_terms; first += together) {
      float run[together];
      load_floats<together>(run, address(first % Lines, first / Lines));
#pragma unroll
      for (int each = 0; each < together; ++each) values[first % Lines + each][first / Lines] = run[each];
    }
  }

  template <int Width, bool ByRows>
  static void add_step(float* sums, const Lane& lane, const Ring& ring, int term) {
    constexpr int down = rows_of_pieces(Width), rows = 2 * down, columns = Width / Kind::piece.columns() / down * 8;
    float of_rows[rows][step_terms], of_columns[columns][step_terms];
    load<tensor::rows>(of_rows, lane, ring.part_of(tensor::rows), term);
    load<tensor::columns>(of_columns, lane, ring.part_of(tensor::columns), term);
#pragma unroll
    for (int number = 0; number < step_terms * rows * columns; ++number) {
      // Neighbours in registers lie in different banks, and so should follow each other.
      const int step = number / (rows * columns);
      const int row = ByRows ? number / columns % rows : number % rows,
                column = ByRows ? number % columns : number / rows % columns;
      float& sum = sums[(column / 8 * down + row / 2) * piece_sums + row % 2 * 8 + column % 8];
      sum = __builtin_elementwise_fma(of_rows[row][step], of_columns[column][step], sum);
    }
  }

  template <int Width, bool ByRows>
  static void add_steps(float* sums, const Lane& lane, const Ring& ring) {
#pragma nounroll
    for (int first = 0; first < Kind::depth; first += unrolled_terms) {
#pragma unroll
      for (int term = 0; term < unrolled_terms; term += step_terms)
        add_step<Width, ByRows>(sums, lane, ring, first + term);
    }
  }

  template <int Width>
  static void add(float* sums, const Lane& lane, const Ring& ring) {
    Kind::lies_along_terms(tensor::rows) ? add_steps<Width, true>(sums, lane, ring)
                                         : add_steps<Width, false>(sums, lane, ring);
  }
};

}  // namespace
