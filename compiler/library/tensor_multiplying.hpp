// The warps that multiply what the stages hold, and take the sums through the user's last step.
#pragma once

#include "tensor_methods.hpp"

namespace {

template <class Kind, class Method>
class Multiplying {
 public:
  using Sum = typename Kind::Sum;

  static int arrivals() { return Kind::is_hopper ? warps * Kind::mates() : tensor::multiplying_threads; }

  void run() {
    warp_ = same_in_warp(thread_number() % tensor::multiplying_threads / 32) % warps;
    for_each_tile<Kind>([&](const Tile& tile) {
      Sum sums[most_pieces * piece_sums];
#pragma unroll
      for (Sum& sum : sums) sum = 0;
      add_blocks<Kind::widest>(sums, tile);
      if constexpr (Kind::is_hopper)
        if (Kind::splits() > 1) post(sums);
      finish(sums, tile);
    });
  }

 private:
  static constexpr int warps = tensor::multiplying_threads / 32, columns_for_piece = 32,
                       most_pieces = Kind::widest / columns_for_piece;
  static constexpr tensor::piece_shape shape = Kind::piece;

  static int width() { return value_of(tensor::width); }
  static int pieces() { return Word(width()) / columns_for_piece; }

  // From the warp's first piece.
  static Place distance_of(Word piece, int tile_width) {
    const Word down = Method::rows_of_pieces(tile_width);
    return {int(shape.rows() * (piece % down)), int(shape.columns() * (piece / down))};
  }
  // In the tile.
  Place corner_of(Word piece, int tile_width) const {
    const Word height = Method::rows_of_pieces(tile_width) * shape.rows(), warps_down = tensor::tile_rows / height,
               warp = warp_;
    const Place further = distance_of(piece, tile_width);
    return {int(warp % warps_down * height) + further.row,
            int(warp / warps_down * (tile_width * warps_down / warps)) + further.column};
  }
  Lane lane(int tile_width) const { return {warp_, fresh_thread_number() % 32, corner_of(0, tile_width)}; }

  // Of the sums that a lane finishes in a piece, the first. That is not where it has computed.
  static Place first_to_finish(const Lane& lane) {
    const int row = lane.number / shape.lanes_in_row;
    return {shape.lanes_in_row == 4 ? row / 2 + row % 2 * 4 : row,
            lane.number % shape.lanes_in_row * lambent_finish_run()};
  }
  Place in_product(const Tile& tile, int piece, Place place, int tile_width) const {
    const Place corner = corner_of(piece, tile_width);
    return {tile.first_line[tensor::rows] + corner.row + place.row,
            tile.first_line[tensor::columns] + corner.column + place.column};
  }

  static void release(const Lane& lane, Address barrier, bool condition = true) {
    if constexpr (Kind::is_hopper) {
      const int rank = Kind::mates() > 1 ? lane.number % 2 : Kind::rank();
      arrive_in_cluster_if(condition && lane.number < Kind::mates(), in_group(rank, barrier));
    } else {
      arrive_if(condition, barrier);  // every lane, or compute-sanitizer sees a race
    }
  }

  template <int Width>
  static void settle_sums(Sum* sums) {
#pragma unroll
    for (int number = 0; number < Width / 2; ++number) settle(sums[number]);
  }

  // Each width has a loop of its own.
  template <int Width>
  void add_blocks(Sum* sums, const Tile& tile) {
    if constexpr (Width > tensor::narrowest_tile)
      if (width() < Width) return add_blocks<Width / 2>(sums, tile);
    const Lane own = lane(Width);
    Address earlier = 0;
    if constexpr (Method::runs_behind) settle_sums<Width>(sums);
#pragma nounroll
    for (int block = 0; block < tile.blocks; ++block, ring_.advance()) {
      wait_at<Kind::is_hopper>(ring_.full(), ring_.parity);
      Method::template add<Width>(sums, own, ring_);
      // Late, so that it is still there when it is needed.
      if (const int piece = block - most(tile.blocks - 2 * Width / columns_for_piece, 0);
          Word(piece) < Width / columns_for_piece) {
        const Place place = in_product(tile, piece, first_to_finish(own), Width);
        lambent_prefetch(place.row, place.column);
      }
      if constexpr (Method::runs_behind) {
        wait_for_products<1>();
        release(own, earlier, block > 0);
        earlier = ring_.free();
      } else {
        if constexpr (Kind::is_hopper) {
          order_local_memory();
          meet_in_warp();
        }
        release(own, ring_.free());
      }
    }
    if constexpr (Method::runs_behind) {
      wait_for_products<0>();
      settle_sums<Width>(sums);
      release(own, earlier, tile.blocks > 0);
    }
  }

  // Groups that share a tile have no other, so their stages are free for the sums.
  static Address posted(int number) {
    return start_of_memory() + (number * tensor::multiplying_threads + 2 * fresh_thread_number()) * sizeof(Sum);
  }
  static constexpr int posted_stride = tensor::multiplying_threads * sizeof(Sum);

  static void post(const Sum* sums) {
    meet_in_group<1, tensor::multiplying_threads>();
    const Address first = posted(0);
#pragma unroll
    for (int number = 0; number < most_pieces * piece_sums; number += 2)
      if (number < pieces() * piece_sums)
        store_pair(first + number * posted_stride, &sums[Method::sum_of(number / piece_sums, number % piece_sums)]);
    meet_in_cluster();
  }

  // Short rows that are written together lie two apart there, and so in other banks.
  Address in_own_piece(Place place) const {
    const Word row = place.row, moved = shape.lanes_in_row == 4 ? (row & 8) + row % 4 * 2 + row / 4 % 2 : row;
    return end_of_stages() + 2 * tensor::most_stages * tensor::barrier_bytes +
           warp_ * tensor::piece_bytes(sizeof(Sum)) + shape.place_of(int(moved), place.column) * sizeof(Sum);
  }

  void put_piece(const Lane& lane, const auto& sum_at) const {
#pragma unroll
    for (int number = 0; number < piece_sums; number += Method::neighbours) {
      const Address to = in_own_piece(Method::place_in_piece(lane, number));
      if constexpr (Method::neighbours == 2) {
        store_pair(to, sum_at(number));
      } else {
        store_float(to, *sum_at(number));
      }
    }
  }

  // By halves, since registers have no index.
  template <int First, int Count>
  void put_one_of(const Lane& lane, const Sum* sums, int piece) const {
    if constexpr (Count == 1) {
      put_piece(lane, [&](int number) { return &sums[Method::sum_of(First, number)]; });
    } else if (piece < First + Count / 2) {
      put_one_of<First, Count / 2>(lane, sums, piece);
    } else {
      put_one_of<First + Count / 2, Count / 2>(lane, sums, piece);
    }
  }

  void gather_piece(const Lane& lane, int piece) const {
    Sum totals[piece_sums] = {};
#pragma unroll 2
    for (int rank = 0; rank < Kind::splits(); ++rank) {
      const Address first = in_group(rank, posted(piece * piece_sums));
      Sum sums[piece_sums];
#pragma unroll
      for (int number = 0; number < piece_sums; number += 2)
        load_pair_in_cluster(&sums[number], first + number * posted_stride);
#pragma unroll
      for (int number = 0; number < piece_sums; ++number) totals[number] += sums[number];
    }
    put_piece(lane, [&](int number) { return &totals[number]; });
  }

  // A bit for each of the warp's pieces that has any sums, and is this group's to finish.
  Word pieces_to_finish(const Tile& tile, int piece) const {
    const Place corner = in_product(tile, piece, {0, 0}, width());
    const bool is_own = Kind::splits() == 1 || Word(warp_ + piece) % Kind::splits() == Word(Kind::rank());
    return ballot(piece < pieces() && is_own && corner.row < value_of(tensor::lines + tensor::rows) &&
                  corner.column < value_of(tensor::lines + tensor::columns));
  }

  // In a loop, so that the user's code stands here once. Through local memory a lane gets neighbouring columns.
  void finish(const Sum* sums, const Tile& tile) const {
    const Lane own = lane(width());
    Place first = in_product(tile, 0, first_to_finish(own), width());
    keep(first.row), keep(first.column);
#pragma nounroll
    for (Word left = pieces_to_finish(tile, own.number); left != 0; left &= left - 1) {
      const int piece = __builtin_ctz(left);
      Kind::splits() > 1 ? gather_piece(own, piece) : put_one_of<0, most_pieces>(own, sums, piece);
      meet_in_warp();
      const Place further = distance_of(piece, width());
      lambent_finish(first.row + further.row, first.column + further.column, in_own_piece(first_to_finish(own)));
      meet_in_warp();
    }
  }

  Ring ring_;
  int warp_ = 0;
};

}  // namespace
