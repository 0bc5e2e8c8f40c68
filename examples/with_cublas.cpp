// A lambda fills two matrices, cuBLAS multiplies them, and a lambda checks the product. All three share the buffers and
// the stream, so no matrix is copied.
#include "example.hpp"
#include "known_product.hpp"

#include <cublas_v2.h>

#include <memory>

namespace {

void check(cublasStatus_t status) { example::check(status == CUBLAS_STATUS_SUCCESS, cublasGetStatusString(status)); }

void multiply(const lambent::queue& queue, int n, const example::Matrices& m) {
  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle));
  const std::unique_ptr<cublasContext, decltype(&cublasDestroy)> owner(handle, cublasDestroy);
  check(cublasSetStream(handle, static_cast<cudaStream_t>(queue.native())));
  const auto address = [&](const auto& matrix) { return static_cast<float*>(matrix.native(queue)); };
  const float one = 1, zero = 0;
  // cuBLAS reads by columns, so it is asked for the transposed product.
  check(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, address(m.right), n, address(m.left), n, &zero,
                    address(m.product), n));
}

}  // namespace

int main(int argc, char** argv) try {
  const int n = example::size_argument(argc, argv, "the side of the matrices", 1024, example::largest_side);
  const lambent::queue queue(lambent::device::find("cuda"));
  const example::Matrices matrices = example::fill_matrices(queue, n);
  multiply(queue, n, matrices);
  example::check_product(queue, n, matrices);
} catch (const std::exception& error) {
  return example::report(error);
}
