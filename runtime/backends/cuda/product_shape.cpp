#include "backends/cuda/product_shape.hpp"

#include "support/arithmetic.hpp"

#include <algorithm>
#include <cmath>

namespace lambent::detail::cuda {
namespace {

// In a multiprocessor's cycles, measured on Hopper.
constexpr double to_copy_line = 2.8, to_evaluate_line = 6;
constexpr double to_finish_column = 16, to_gather_column = 30, to_start_tile = 500, to_meet_in_cluster = 4000;

double to_multiply_column(const Product& product, const TensorCard& card) {
  return (product.format == tensor::floats    ? 38
          : product.format == tensor::doubles ? 16
                                              : 4) *
         (card.is_hopper ? 1 : 2);
}

std::int64_t tiles_of(const Product& product, const ProductShape& shape) {
  return divide_up(product.lines[tensor::rows], std::int64_t{tensor::tile_rows} * shape.mates) *
         divide_up(product.lines[tensor::columns], std::int64_t{shape.width});
}

double estimate_cycles(const Product& product, const ProductShape& shape, const TensorCard& card) {
  double to_copy = 0, to_evaluate = 0;
  for (const int side : {tensor::rows, tensor::columns}) {
    const std::int64_t lines =
        std::min<std::int64_t>(product.lines[side], side == tensor::rows ? tensor::tile_rows : shape.width);
    if (product.supplies[side] == tensor::copied) {
      to_copy += to_copy_line * double(lines) / (side == tensor::rows ? 1 : shape.mates);
    } else {
      to_evaluate += to_evaluate_line * double(round_up(lines, std::int64_t{tensor::tile_rows}));
    }
  }
  const double for_block = std::max({to_multiply_column(product, card) * shape.width, to_copy, to_evaluate});
  const std::int64_t blocks =
      divide_up(product.terms * size_of(product.format), std::int64_t{tensor::line_bytes} * shape.splits);
  const double at_end = to_finish_column * shape.width / shape.splits +
                        (shape.splits > 1 ? to_meet_in_cluster + to_gather_column * shape.width : 0);
  return double(divide_up(tiles_of(product, shape), std::int64_t{shape.clusters})) *
         (to_start_tile + double(blocks) * for_block + at_end);
}

}  // namespace

ProductShape choose_shape(const Product& product, const TensorCard& card) {
  ProductShape best;
  double fewest_cycles = INFINITY;
  const auto consider = [&](ProductShape shape) {
    const std::int64_t tiles = tiles_of(product, shape), room = card.clusters[shape.cluster_size()];
    if (room == 0 || (shape.splits > 1 && tiles > room)) return;
    shape.clusters = int(std::min(tiles, room));
    shape.stages = int(std::min<std::int64_t>(
        tensor::most_stages, (card.local_bytes - tensor::bytes_beside_stages(sum_size_of(product.format))) /
                                 tensor::stage_bytes(shape.width)));
    // What stages do not take is the first cache, which the threads' own loads need.
    if (product.supplies != std::array{tensor::copied, tensor::copied}) shape.stages = std::min(shape.stages, 3);
    const double cycles = estimate_cycles(product, shape, card);
    if (cycles >= fewest_cycles) return;
    fewest_cycles = cycles;
    best = shape;
  };
  for (int width = tensor::widest_tile(product.format, card.is_hopper); width >= tensor::narrowest_tile; width /= 2) {
    for (int splits = 1; splits <= largest_cluster; ++splits) consider({width, splits});
    if (product.supplies[tensor::columns] == tensor::copied && width > tensor::narrowest_tile) consider({width, 1, 2});
  }
  return best;
}

std::array<int, 2> choose_box(const Product& product, const ProductShape& shape, int side, bool runs_along_terms) {
  const int height = side == tensor::rows ? tensor::tile_rows : shape.width,
            sharers = side == tensor::rows ? 1 : shape.mates;
  const int granule = runs_along_terms ? 8 : tensor::line_bytes / size_of(product.format);
  const int fetched = round_up(int(std::min<std::int64_t>(height, product.lines[side])), granule * sharers);
  return {fetched, runs_along_terms ? fetched / sharers : granule};
}

}  // namespace lambent::detail::cuda
