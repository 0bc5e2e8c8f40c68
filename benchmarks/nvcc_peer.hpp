// The peer: the same kernels under nvcc, one item a thread, through the CUDA runtime.
#pragma once

#include "kernels.hpp"
#include "nvcc_memory.hpp"

#include <functional>
#include <vector>

namespace benchmarks::nvcc {

template <class T>
using Pointer = T*;

template <int N>
struct Item;
struct Atomic;

template <class Kernel>
void launch(const Kernel& kernel, int block_size, int count);
template <class Kernel>
void launch(const Kernel& kernel, int block_size, int rows, int columns);

// In groups of `side` items in each dimension.
template <int N, int side, class Kernel>
void launch_groups(const Kernel& kernel, int extent);

// Each function repeats the work so many times on a stream of its own, and waits. It leaves no context current, so that
// Lambent finds the thread as it would in a program that does not use CUDA itself.
using Repeater = std::function<void(int times)>;
// One call of cuLaunchKernel.
Repeater driver_launches(const Add<Pointer>& kernel, int count);
// One launch of a CUDA graph, in which the kernels follow each other.
Repeater graph_launches(const std::vector<Add<Pointer>>& kernels, int count);

}  // namespace benchmarks::nvcc
