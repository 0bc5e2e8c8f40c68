#pragma once

#include "kernel/kernel.hpp"

#include <map>

namespace lambent::compiler {

// array + row + stride * i + offset, where i is the index of the last dimension. The row is computed from parameters
// and other indices alone, without loads.
struct LinearAddress {
  enum class Extension { none, by_sign, by_zeros };
  using Term = std::pair<const llvm::Value*, Extension>;

  const llvm::Argument* array = nullptr;
  std::map<Term, std::int64_t> row;
  std::int64_t stride = 0;
  std::int64_t offset = 0;

  bool differs_only_by_offset(const LinearAddress& other) const {
    return array == other.array && row == other.row && stride == other.stride;
  }
};

// Empty unless the form is exact: narrow arithmetic that may wrap does not count.
std::optional<LinearAddress> linear_address(const llvm::Value& pointer, const Kernel& kernel);

}  // namespace lambent::compiler
