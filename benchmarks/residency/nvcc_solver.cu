#include "problem.hpp"

#include <cub/block/block_reduce.cuh>

#include <cstring>
#include <stdexcept>
#include <utility>

namespace {

constexpr int block = 256, summing_blocks = 1024;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class T>
struct Array {
  Array(std::size_t count, const T* contents, bool is_managed) {
    const std::size_t bytes = count * sizeof(T);
    check(is_managed ? cudaMallocManaged(&data, bytes) : cudaMalloc(&data, bytes));
    if (contents == nullptr) {
      check(cudaMemset(data, 0, bytes));
    } else if (is_managed) {
      std::memcpy(data, contents, bytes);
    } else {
      check(cudaMemcpy(data, contents, bytes, cudaMemcpyHostToDevice));
    }
  }
  Array(const std::vector<T>& contents, bool is_managed) : Array(contents.size(), contents.data(), is_managed) {}
  Array(const Array&) = delete;
  ~Array() { cudaFree(data); }

  T* data = nullptr;
};

template <class Body>
__global__ void for_each(int count, Body body) {
  if (const int i = blockIdx.x * block + threadIdx.x; i < count) body(i);
}

__global__ void add_products(int count, const double* left, const double* right, double* total) {
  __shared__ cub::BlockReduce<double, block>::TempStorage storage;
  double sum = 0;
  for (int i = blockIdx.x * block + threadIdx.x; i < count; i += summing_blocks * block) sum += left[i] * right[i];
  sum = cub::BlockReduce<double, block>(storage).Sum(sum);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

}  // namespace

double solve_with_nvcc(const Problem& problem, bool is_managed, std::vector<double>& solution) {
  const int count = static_cast<int>(problem.right.size()), blocks = (count + block - 1) / block;
  const Array<int> own_starts(problem.starts, is_managed), own_columns(problem.columns, is_managed);
  const Array<double> own_values(problem.values, is_managed), own_r(problem.right, is_managed),
      own_p(problem.right, is_managed), own_x(count, nullptr, is_managed), own_q(count, nullptr, is_managed),
      total(1, nullptr, is_managed);
  const int *starts = own_starts.data, *columns = own_columns.data;
  double *values = own_values.data, *x = own_x.data, *r = own_r.data, *p = own_p.data, *q = own_q.data;
  const auto dot = [&](const double* left, const double* right) {
    double sum = 0;
    check(cudaMemsetAsync(total.data, 0, sizeof sum));
    add_products<<<summing_blocks, block>>>(count, left, right, total.data);
    check(cudaMemcpy(&sum, total.data, sizeof sum, cudaMemcpyDefault));
    return sum;
  };

  double square = dot(r, r);
  for (int iteration = 0; iteration < problem.iterations; ++iteration) {
    for_each<<<blocks, block>>>(count, [=] __device__(int row) {
      double sum = 0;
      for (int at = starts[row]; at < starts[row + 1]; ++at) sum += values[at] * p[columns[at]];
      q[row] = sum;
    });
    const double alpha = square / dot(p, q);
    for_each<<<blocks, block>>>(count, [=] __device__(int i) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
    });
    const double before = std::exchange(square, dot(r, r)), beta = square / before;
    for_each<<<blocks, block>>>(count, [=] __device__(int i) { p[i] = r[i] + beta * p[i]; });
  }
  check(cudaMemcpy(solution.data(), x, count * sizeof(double), cudaMemcpyDefault));
  return square;
}
