#include "cuda_peers.hpp"

#include "../nvcc_memory.hpp"

#include <cublas_v2.h>
#include <cusparse.h>

#include <stdexcept>
#include <string>

namespace naive::cuda {
namespace {

void check(auto status) {
  if (status != 0) throw std::runtime_error("a CUDA call has failed with status " + std::to_string(status));
}

template <class Body>
__global__ void over_line(int count, Body body) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) body(i);
}

template <class Body>
__global__ void over_plane(int rows, int columns, Body body) {
  const int y = blockIdx.y * blockDim.y + threadIdx.y, x = blockIdx.x * blockDim.x + threadIdx.x;
  if (y < rows && x < columns) body(y, x);
}

template <class Body>
__global__ void over_box(int rows, int columns, Body body) {
  const int y = blockIdx.y * blockDim.y + threadIdx.y, x = blockIdx.x * blockDim.x + threadIdx.x;
  if (y < rows && x < columns) body(int(blockIdx.z), y, x);
}

dim3 block() { return dim3(block_width, 256 / block_width); }
unsigned blocks_for(int count, unsigned size) { return (count + size - 1) / size; }

template <class T>
std::function<void()> sparse_product(const Operands<T>& operands) {
  static const cusparseHandle_t handle = [] {
    cusparseHandle_t made = nullptr;
    check(cusparseCreate(&made));
    return made;
  }();
  constexpr cudaDataType type = sizeof(T) == sizeof(float) ? CUDA_R_32F : CUDA_R_64F;
  static constexpr T one = 1, zero = 0;
  cusparseSpMatDescr_t matrix = nullptr;
  cusparseDnVecDescr_t in = nullptr, out = nullptr;
  check(cusparseCreateCsr(&matrix, operands.n, operands.n, operands.a.size(), operands.starts.data(),
                          operands.columns.data(), operands.a.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                          CUSPARSE_INDEX_BASE_ZERO, type));
  check(cusparseCreateDnVec(&in, operands.n, operands.b.data(), type));
  check(cusparseCreateDnVec(&out, operands.n, operands.out.data(), type));
  const auto call = [=](auto function, auto* workspace) {
    check(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in, &zero, out, type,
                   CUSPARSE_SPMV_ALG_DEFAULT, workspace));
  };
  std::size_t bytes = 0;
  call(cusparseSpMV_bufferSize, &bytes);
  return [=, workspace = benchmarks::nvcc::allocate(bytes + 1)] { call(cusparseSpMV, workspace.get()); };
}

// cuBLAS has its matrices by columns, so it is given the transposed problem.
template <class T>
std::function<void()> library_call(Library call, const Operands<T>& operands, auto gemm, auto gemv) {
  if (call == Library::none) return nullptr;
  if (call == Library::sparse) return sparse_product(operands);
  static const cublasHandle_t handle = [] {
    cublasHandle_t made = nullptr;
    check(cublasCreate(&made));
    return made;
  }();
  static constexpr T one = 1, zero = 0;
  const auto transposed_for = [=](Library which) { return call == which ? CUBLAS_OP_T : CUBLAS_OP_N; };
  const int n = operands.n;
  T *a = operands.a.data(), *b = operands.b.data(), *out = operands.out.data();
  if (call == Library::rows || call == Library::columns)
    return [=] { check(gemv(handle, transposed_for(Library::rows), n, n, &one, a, n, b, 1, &zero, out, 1)); };
  return [=] {
    check(gemm(handle, transposed_for(Library::product_by_transposed), transposed_for(Library::transposed_product), n,
               n, n, &one, b, n, a, n, &zero, out, n));
  };
}

}  // namespace

std::function<void()> call_of(Library call, const Operands<float>& operands) {
  return library_call(call, operands, cublasSgemm, cublasSgemv);
}

std::function<void()> call_of(Library call, const Operands<double>& operands) {
  return library_call(call, operands, cublasDgemm, cublasDgemv);
}

}  // namespace naive::cuda

namespace {

using namespace naive::cuda;

template <class Body>
void launch(int count, Body body) {
  over_line<<<blocks_for(count, 4 * block_width), 4 * block_width>>>(count, body);
}

template <class Body>
void launch(int rows, int columns, Body body) {
  over_plane<<<dim3(blocks_for(columns, block().x), blocks_for(rows, block().y)), block()>>>(rows, columns, body);
}

template <class Body>
void launch(int planes, int rows, int columns, Body body) {
  over_box<<<dim3(blocks_for(columns, block().x), blocks_for(rows, block().y), planes), block()>>>(rows, columns, body);
}

}  // namespace

#define ON_DEVICE __device__
#include "kernels.hpp"

std::vector<naive::Case> naive::cases_for_nvcc() { return all_cases(); }
