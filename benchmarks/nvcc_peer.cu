#include "nvcc_peer.hpp"

#include <cuda.h>

#include <stdexcept>

namespace benchmarks::nvcc {

template <int N>
struct Item {
  __device__ int local_id(int d) const { return d == N - 1 ? threadIdx.x : threadIdx.y; }
  __device__ int global_id(int d) const {
    return local_id(d) + (d == N - 1 ? blockIdx.x * blockDim.x : blockIdx.y * blockDim.y);
  }
  __device__ int global_size(int d) const { return d == N - 1 ? gridDim.x * blockDim.x : gridDim.y * blockDim.y; }
  __device__ void barrier() const { __syncthreads(); }
  template <class T>
  __device__ T& local() const {
    alignas(16) __shared__ T object;
    return object;
  }
};

struct Atomic {
  __device__ explicit Atomic(unsigned& cell) : cell(cell) {}
  __device__ void fetch_add(unsigned amount) const { atomicAdd(&cell, amount); }
  unsigned& cell;
};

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

template <int N, int side, class Kernel>
__global__ void __launch_bounds__(N == 1 ? side : side * side) run_groups(Kernel kernel) {
  kernel(Item<N>{});
}

// Looked up, so that the program starts where there is no driver.
template <class Function>
Function* driver_function(const char* name) {
  void* address = nullptr;
#if CUDART_VERSION >= 12050
  check(cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault));
#else
  check(cudaGetDriverEntryPoint(name, &address, cudaEnableDefault));
#endif
  return reinterpret_cast<Function*>(address);
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

template <class Submit>
Repeater repeating(cudaStream_t stream, Submit submit) {
  auto* set_context = driver_function<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
  return [=](int times) {
    check(cudaSetDevice(0));
    for (int time = 0; time < times; ++time) submit();
    check(cudaStreamSynchronize(stream));
    set_context(nullptr);
  };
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

template <int N, int side, class Kernel>
void launch_groups(const Kernel& kernel, int extent) {
  run_groups<N, side><<<dim3(extent / side, N == 1 ? 1 : extent / side), dim3(side, N == 1 ? 1 : side)>>>(kernel);
}

Repeater driver_launches(const Add<Pointer>& kernel, int count) {
  auto* launch_kernel = driver_function<decltype(cuLaunchKernel)>("cuLaunchKernel");
  void (*entry)(Add<Pointer>, int) = run<Add<Pointer>>;
  cudaFunction_t function = nullptr;
  check(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(entry)));
  cudaStream_t stream = new_stream();
  return repeating(stream, [=] {
    void* arguments[] = {const_cast<Add<Pointer>*>(&kernel), const_cast<int*>(&count)};
    if (launch_kernel(function, blocks(count, 256), 1, 1, 256, 1, 1, 0, stream, arguments, nullptr) != CUDA_SUCCESS)
      throw std::runtime_error("cuLaunchKernel failed");
  });
}

Repeater graph_launches(const std::vector<Add<Pointer>>& kernels, int count) {
  cudaStream_t stream = new_stream();
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  for (const Add<Pointer>& kernel : kernels) run<<<blocks(count, 256), 256, 0, stream>>>(kernel, count);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  return repeating(stream, [=] { check(cudaGraphLaunch(executable, stream)); });
}

template void launch_groups<2, 16>(const TiledProduct<Pointer, Item<2>>&, int);
template void launch_groups<1, 256>(const Histogram<Pointer, Item<1>, Atomic>&, int);
template void launch(const Add<Pointer>&, int, int);
template void launch(const Scale<Pointer>&, int, int);
template void launch(const Invert<Pointer>&, int, int);
template void launch(const Stencil<Pointer, Edge::left_out>&, int, int, int);
template void launch(const Stencil<Pointer, Edge::tested>&, int, int, int);
template void launch(const Stencil<Pointer, Edge::clamped>&, int, int, int);
template void launch(const BlackScholes<Pointer>&, int, int);
template void launch(const NBody<Pointer>&, int, int);
template void launch(const Mandelbrot<Pointer>&, int, int, int);

}  // namespace benchmarks::nvcc
