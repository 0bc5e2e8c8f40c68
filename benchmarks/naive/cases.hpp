// What the benchmarks know of a kernel.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <variant>
#include <vector>

namespace naive {

template <class T>
struct Operands {
  int n = 0;
  int radius = 3;
  std::span<T> a, b, out;
  std::span<int> starts, columns;  // of a sparse matrix, whose values are in `a`
};

template <class T>
using Kernel = void (*)(const Operands<T>&);

// What a library does for the same result, or else for as many operations.
enum class Library {
  none,
  product,
  product_by_transposed,
  transposed_product,
  as_costly_product,
  rows,
  columns,
  sparse
};

// Values of n: a power of two, and another.
struct Sizes {
  std::array<int, 2> on_cpu, on_gpu;
};

struct Case {
  const char* name;
  std::variant<Kernel<float>, Kernel<double>> kernel;
  Sizes sizes;
  int dimensions;  // each array has n to this power of elements
  int passes = 0;  // how many such arrays it must read or write, if memory is what binds
  Library library = Library::none;
  int width = 1;  // of an element, if that is a struct
};

// The same kernels, from each compiler.
std::vector<Case> cases_for_lambent();
std::vector<Case> cases_for_openmp();
std::vector<Case> cases_for_nvcc();

}  // namespace naive
