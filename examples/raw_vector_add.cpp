// Lists the devices, and runs a hand-written vector addition, in OpenCL C or CUDA C++, on each that takes source code.
// Usage: scripts/run examples/raw_vector_add.cpp
#include "example.hpp"

#include <lambent/lambent.hpp>

#include <numeric>
#include <vector>

namespace lm = lambent;

constexpr const char* opencl_source = R"(
  kernel void vector_add(global const float* a, global const float* b, global float* sum, int n) {
    int i = get_global_id(0);
    if (i < n) sum[i] = a[i] + b[i];
  })";

constexpr const char* cuda_source = R"(
  extern "C" __global__ void vector_add(const float* a, const float* b, float* sum, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) sum[i] = a[i] + b[i];
  })";

void describe(const lm::device& device) {
  const lm::device_info& info = device.info();
  std::printf("%s: %s\n  %d compute units, %zu MiB, groups of up to %d with %zu KiB of local memory\n",
              device.id().c_str(), info.name.c_str(), info.compute_units, info.global_memory_bytes >> 20,
              info.max_group_size, info.local_memory_bytes >> 10);
}

void add_vectors(const lm::device& device, const lm::program& program) {
  constexpr int n = 1024;
  std::vector<float> a(n), b(n, 0.5f), sum(n);
  std::iota(a.begin(), a.end(), 0.f);

  // The signature says what travels: const pointers go to the device, and the others come back too.
  auto vector_add = program.kernel<void(const float*, const float*, float*, int)>("vector_add");
  vector_add(lm::queue(device), n, a, b, sum, n);

  for (int i = 0; i < n; ++i) example::check(sum[i] == a[i] + b[i], "a sum is wrong");
  std::printf("  vector_add gave %g, %g ... %g\n", sum[0], sum[1], sum.back());
}

int main() try {
  for (const lm::device& device : lm::devices()) {
    describe(device);
    try {
      if (device.backend() == lm::backend::opencl) add_vectors(device, lm::program::opencl(device, opencl_source));
      if (device.backend() == lm::backend::cuda) add_vectors(device, lm::program::cuda(device, cuda_source));
    } catch (const lm::unsupported_error& lack) {  // CUDA C++ needs NVRTC, which does not come with the driver
      std::printf("  %s\n", lack.what());
    }
  }
} catch (const std::exception& error) {
  return example::report(error);
}
