// The peer: the same kernels under nvcc, one item a thread, through the CUDA runtime.
#pragma once

#include "kernels.hpp"

#include <cstddef>
#include <memory>

namespace benchmarks::nvcc {

template <class T>
using Pointer = T*;

template <int N>
struct Item;
struct Atomic;

bool is_available();
std::shared_ptr<void> allocate(std::size_t bytes);
// In any direction. A copy within the device returns at once.
void copy(void* to, const void* from, std::size_t bytes);
void wait();

template <class Kernel>
void launch(const Kernel& kernel, int block_size, int count);
template <class Kernel>
void launch(const Kernel& kernel, int block_size, int rows, int columns);

// In groups of `side` items in each dimension.
template <int N, int side, class Kernel>
void launch_groups(const Kernel& kernel, int extent);

}  // namespace benchmarks::nvcc
