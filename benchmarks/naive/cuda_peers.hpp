// cuBLAS and cuSPARSE, for a file that includes none of their headers.
#pragma once

#include "cases.hpp"

#include <functional>

namespace naive::cuda {

// Of nvcc's kernels: the threads along the last dimension, of 256 in all. In one dimension there are 4 times as many.
inline int block_width = 32;

// Over device memory. Null for Library::none.
std::function<void()> call_of(Library call, const Operands<float>& operands);
std::function<void()> call_of(Library call, const Operands<double>& operands);

}  // namespace naive::cuda
