// How a product is cut up for tensor cores. detail/tensor_product.hpp explains the words.
#pragma once

#include <lambent/detail/tensor_product.hpp>

#include <array>
#include <cstdint>

namespace lambent::detail::cuda {

inline constexpr int largest_cluster = 8;

struct TensorCard {
  bool is_hopper = false;
  std::int64_t local_bytes = 0;
  std::array<int, largest_cluster + 1> clusters = {};  // how many of each size run at once
};

struct Product {
  tensor::format format;
  std::array<std::int64_t, 2> lines;
  std::int64_t terms;
  std::array<tensor::supply, 2> supplies;
};

struct ProductShape {
  int width = 0, splits = 1, mates = 1;
  int stages = 0, clusters = 0;

  int cluster_size() const { return splits * mates; }
};

// From an estimate, so that one product on one card always adds its terms in one order.
ProductShape choose_shape(const Product& product, const TensorCard& card);

// The lines that the copy engine brings for a stage, and how many of them at once.
std::array<int, 2> choose_box(const Product& product, const ProductShape& shape, int side, bool runs_along_terms);

}  // namespace lambent::detail::cuda
