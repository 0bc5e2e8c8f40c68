#include "cublas_peers.hpp"

#include <cublas_v2.h>
#include <cuda_bf16.h>

#include <cmath>
#include <cub/block/block_reduce.cuh>
#include <stdexcept>

namespace matrices::cublas {
namespace {

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

cublasHandle_t handle() {
  static const cublasHandle_t only = [] {
    cublasHandle_t made = nullptr;
    check(cublasCreate(&made));
    return made;
  }();
  return only;
}

// cuBLAS reads by columns, so it is asked for the transposed product.
template <class Sum>
void multiply_batch(const Shape& s, int count, Sum scale, cublasComputeType_t computation, cudaDataType factors,
                    cudaDataType result, const void* a, const void* b, void* c) {
  const Sum zero = 0;
  const cublasOperation_t of_a = s.turns_a ? CUBLAS_OP_T : CUBLAS_OP_N, of_b = s.turns_b ? CUBLAS_OP_T : CUBLAS_OP_N;
  const int a_pitch = s.turns_a ? s.m : s.k, b_pitch = s.turns_b ? s.k : s.n;
  check(count == 1 ? cublasGemmEx(handle(), of_b, of_a, s.n, s.m, s.k, &scale, b, factors, b_pitch, a, factors, a_pitch,
                                  &zero, c, result, s.n, computation, CUBLAS_GEMM_DEFAULT)
                   : cublasGemmStridedBatchedEx(handle(), of_b, of_a, s.n, s.m, s.k, &scale, b, factors, b_pitch,
                                                1LL * s.k * s.n, a, factors, a_pitch, 1LL * s.m * s.k, &zero, c, result,
                                                s.n, 1LL * s.m * s.n, count, computation, CUBLAS_GEMM_DEFAULT));
}

struct alignas(16) Eight {
  __nv_bfloat16 each[8];
};

__global__ void add_bias_and_residual(Eight* c, const Eight* bias, const Eight* residual, int count, int row) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= count) return;
  Eight sums = c[at];
  const Eight biases = bias[at % row], residuals = residual[at];
  for (int e = 0; e < 8; ++e)
    sums.each[e] = fmaxf(0, float(sums.each[e]) + float(biases.each[e])) + float(residuals.each[e]);
  c[at] = sums;
}

constexpr int softmax_threads = 128, eights_of_thread = sequence_length / 8 / softmax_threads;

// A block keeps its row in registers, so each score is read once and written once.
__global__ void softmax(Eight* scores) {
  using Reduce = cub::BlockReduce<float, softmax_threads>;
  __shared__ Reduce::TempStorage storage;
  __shared__ float shared[2];
  Eight* row = scores + std::size_t{blockIdx.x} * (sequence_length / 8) + threadIdx.x;
  float values[eights_of_thread][8], top = -INFINITY, total = 0;
  for (int part = 0; part < eights_of_thread; ++part) {
    const Eight loaded = row[part * softmax_threads];
    for (int e = 0; e < 8; ++e) top = fmaxf(top, values[part][e] = loaded.each[e]);
  }
  top = Reduce(storage).Reduce(top, [](float a, float b) { return fmaxf(a, b); });
  if (threadIdx.x == 0) shared[0] = top;
  __syncthreads();
  for (auto& eight : values)
    for (float& value : eight) total += value = __expf(value - shared[0]);
  total = Reduce(storage).Sum(total);
  if (threadIdx.x == 0) shared[1] = 1 / total;
  __syncthreads();
  for (int part = 0; part < eights_of_thread; ++part) {
    Eight stored;
    for (int e = 0; e < 8; ++e) stored.each[e] = values[part][e] * shared[1];
    row[part * softmax_threads] = stored;
  }
}

}  // namespace

void multiply(Element element, const Shape& shape, const void* a, const void* b, void* c) {
  if (element == Element::bytes) return multiply_batch(shape, 1, 1, CUBLAS_COMPUTE_32I, CUDA_R_8I, CUDA_R_32I, a, b, c);
  if (element == Element::doubles)
    return multiply_batch(shape, 1, 1.0, CUBLAS_COMPUTE_64F, CUDA_R_64F, CUDA_R_64F, a, b, c);
  const cudaDataType type = element == Element::halves   ? CUDA_R_16F
                            : element == Element::floats ? CUDA_R_32F
                                                         : CUDA_R_16BF;
  multiply_batch(shape, 1, 1.F, CUBLAS_COMPUTE_32F, type, type, a, b, c);
}

void finish_layer(const Shape& shape, void* c, const void* bias, const void* residual) {
  const int count = shape.m * shape.n / 8;
  add_bias_and_residual<<<(count + 255) / 256, 256>>>(static_cast<Eight*>(c), static_cast<const Eight*>(bias),
                                                      static_cast<const Eight*>(residual), count, shape.n / 8);
}

void attend(int heads, int features, const void* q, const void* k, const void* v, void* scores, void* out) {
  constexpr int length = sequence_length;
  multiply_batch({length, length, features, false, true}, heads, 1 / std::sqrt(float(features)), CUBLAS_COMPUTE_32F,
                 CUDA_R_16BF, CUDA_R_16BF, q, k, scores);
  softmax<<<heads * length, softmax_threads>>>(static_cast<Eight*>(scores));
  multiply_batch({length, features, length}, heads, 1.F, CUBLAS_COMPUTE_32F, CUDA_R_16BF, CUDA_R_16BF, scores, v, out);
}

}  // namespace matrices::cublas
