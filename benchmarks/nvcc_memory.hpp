// Device memory for the peers that nvcc compiles, through the CUDA runtime.
#pragma once

#include <cstddef>
#include <memory>

namespace benchmarks::nvcc {

bool is_available();
std::shared_ptr<void> allocate(std::size_t bytes);
// In any direction. A copy within the device returns at once.
void copy(void* to, const void* from, std::size_t bytes);
void wait();

}  // namespace benchmarks::nvcc
