#include "backends/cuda/driver.hpp"

#include "support/failure.hpp"

namespace lambent::detail::cuda {

std::string describe(CUresult result) {
  const char* name = nullptr;
  const char* meaning = nullptr;
  if (driver().get_error_name(result, &name) != CUDA_SUCCESS ||
      driver().get_error_string(result, &meaning) != CUDA_SUCCESS) {
    return fmt::format("CUDA error {}", static_cast<int>(result));
  }
  return fmt::format("{} ({})", meaning, name);
}

void throw_failure(CUresult result, const char* action, std::string_view device) {
  const std::string failure = fmt::format("could not {} on {}: {}", action, device, describe(result));
  switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY: fail<out_of_memory>("{}; release buffers, or work in pieces", failure);
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_LAUNCH_FAILED:
      fail<device_error>(
          "{}; this or an earlier kernel probably went outside an array, which lambent-c++ --check will find", failure);
    default: fail<device_error>("{}; check the card with nvidia-smi, or choose another device", failure);
  }
}

}  // namespace lambent::detail::cuda
