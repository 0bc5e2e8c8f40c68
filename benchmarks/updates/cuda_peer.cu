#include "peers.hpp"

#include <cub/device/device_histogram.cuh>

#include <stdexcept>

namespace benchmarks {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

__global__ void scatter(const int* places, const float* amounts, int items, float* cells) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < items) atomicAdd(&cells[places[i]], amounts[i]);
}

}  // namespace

void count_with_cub(const int* labels, int items, int* counts, int bins, void* stream) {
  static void* workspace = nullptr;
  static std::size_t capacity = 0;
  const auto count = [&](void* memory, std::size_t& bytes) {
    check(cub::DeviceHistogram::HistogramEven(memory, bytes, labels, counts, bins + 1, 0, bins, items,
                                              static_cast<cudaStream_t>(stream)));
  };
  std::size_t needed = 0;
  count(nullptr, needed);
  if (needed > capacity) {
    check(cudaFree(workspace));
    check(cudaMalloc(&workspace, capacity = needed));
  }
  count(workspace, needed);
}

void scatter_with_cuda(const int* places, const float* amounts, int items, float* cells, void* stream) {
  scatter<<<(items + 255) / 256, 256, 0, static_cast<cudaStream_t>(stream)>>>(places, amounts, items, cells);
  check(cudaGetLastError());
}

}  // namespace benchmarks
