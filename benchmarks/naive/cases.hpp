// What the benchmark knows of a kernel.
#pragma once

#include <array>
#include <cstddef>
#include <variant>
#include <vector>

namespace naive {

template <class T>
struct Operands {
  int n = 0;
  int radius = 3;
  std::vector<T> a, b, out;
  std::vector<int> starts, columns;  // of a sparse matrix, whose values are in `a`
};

template <class T>
using Kernel = void (*)(Operands<T>&);

// What OpenBLAS does for the same result, or else for as many operations.
enum class Library { none, product, product_by_transposed, transposed_product, as_costly_product, rows, columns };

struct Case {
  const char* name;
  std::variant<Kernel<float>, Kernel<double>> kernel;
  std::array<int, 2> sizes;  // values of n: a power of two, and another
  int dimensions;            // each array has n to this power of elements
  int width = 1;             // or of structs, with so many members
  Library library = Library::none;
  bool is_sparse = false;
};

// The same kernels, from the two compilers.
std::vector<Case> cases_for_lambent();
std::vector<Case> cases_for_openmp();

}  // namespace naive
