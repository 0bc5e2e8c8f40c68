#include "nvcc_peer.hpp"

#include <stdexcept>

namespace benchmarks::nvcc {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

unsigned blocks(int count, int size) { return (unsigned(count) + size - 1) / size; }

template <class Kernel>
__global__ void run(Kernel kernel, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) kernel(i);
}

template <class Kernel>
__global__ void run(Kernel kernel, int rows, int columns) {
  int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows && column < columns) kernel(row, column);
}

}  // namespace

bool is_available() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

std::shared_ptr<void> allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

void copy(void* to, const void* from, std::size_t bytes) { check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault)); }

void wait() {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}

template <class Kernel>
void launch(const Kernel& kernel, int block_size, int count) {
  run<<<blocks(count, block_size), block_size>>>(kernel, count);
}

template <class Kernel>
void launch(const Kernel& kernel, int block_size, int rows, int columns) {
  dim3 block(32, block_size / 32);
  run<<<dim3(blocks(columns, block.x), blocks(rows, block.y)), block>>>(kernel, rows, columns);
}

template void launch(const Add<Pointer>&, int, int);
template void launch(const Scale<Pointer>&, int, int);
template void launch(const Invert<Pointer>&, int, int);
template void launch(const BlackScholes<Pointer>&, int, int);
template void launch(const NBody<Pointer>&, int, int);
template void launch(const Mandelbrot<Pointer>&, int, int, int);

}  // namespace benchmarks::nvcc
