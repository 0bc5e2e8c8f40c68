// A lambda fills two matrices, CLBlast multiplies them, and a lambda checks the product. All three share the buffers
// and the command queue, so no matrix is copied.
#include "example.hpp"
#include "known_product.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <clblast.h>

namespace {

void multiply(const lambent::queue& queue, std::size_t n, const example::Matrices& m) {
  auto* commands = static_cast<cl_command_queue>(queue.native());
  const auto memory = [&](const auto& matrix) { return static_cast<cl_mem>(matrix.native(queue)); };
  const clblast::StatusCode status =
      clblast::Gemm(clblast::Layout::kRowMajor, clblast::Transpose::kNo, clblast::Transpose::kNo, n, n, n, 1.0F,
                    memory(m.left), 0, n, memory(m.right), 0, n, 0.0F, memory(m.product), 0, n, &commands);
  if (status != clblast::StatusCode::kSuccess)
    throw std::runtime_error("CLBlast failed with status " + std::to_string(int(status)));
}

}  // namespace

int main(int argc, char** argv) try {
  const int n = example::size_argument(argc, argv, "the side of the matrices", 256, example::largest_side);
  const lambent::queue queue(lambent::device::find("opencl"));
  const example::Matrices matrices = example::fill_matrices(queue, n);
  multiply(queue, n, matrices);
  example::check_product(queue, n, matrices);
} catch (const std::exception& error) {
  return example::report(error);
}
