#include "backends/cuda/kernel.hpp"

#include "backends/cuda/stream.hpp"
#include "backends/group_shape.hpp"
#include "observe/log.hpp"
#include "support/failure.hpp"

#include <algorithm>
#include <iterator>

namespace lambent::detail::cuda {

Module::Module(const Context& context, const char* image, const std::string& subject, const char* advice)
    : context_(context) {
  std::string errors(std::size_t{16} << 10, '\0');
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* settings[] = {errors.data(), reinterpret_cast<void*>(errors.size() - 1)};
  const CUresult result = driver().module_load(&handle_, image, std::size(options), options, settings);
  const bool driver_too_old =
      result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION || result == CUDA_ERROR_JIT_COMPILER_NOT_FOUND;
  if (driver_too_old || result == CUDA_ERROR_INVALID_PTX || result == CUDA_ERROR_NO_BINARY_FOR_GPU ||
      result == CUDA_ERROR_INVALID_IMAGE) {
    fail<build_error>("the driver of {} could not build {}: {}; {}\n{}", context.device, subject, describe(result),
                      driver_too_old ? "update or reinstall the NVIDIA driver" : advice, errors.c_str());
  }
  context.check(result, "load a kernel");
}

Module::~Module() {
  if (drivers_unloading()) return;
  // Code that may still be running is better left loaded.
  ignoring_errors([&] {
    finish_streams(context_);
    release(context_, &Driver::module_unload, handle_);
  });
}

CUfunction Module::find(const char* symbol) const {
  CUfunction function = nullptr;
  context_.check(driver().module_get_function(&function, handle_, symbol), "find a kernel in its module");
  return function;
}

KernelFacts read_facts(const Context& context, CUfunction function) {
  const auto read = [&](CUfunction_attribute attribute) {
    int value = 0;
    context.check(driver().function_get_attribute(&value, attribute, function), "read a kernel's limits");
    return static_cast<unsigned>(value);
  };
  constexpr int threads_in_warp = 32;
  return {.max_group_size = read(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
          .preferred_group_multiple = threads_in_warp,
          .local_bytes = read(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
          .private_bytes = read(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)};
}

void allow_all_local_memory(const Context& context, const device_info& device, CUfunction function) {
  const auto rest = static_cast<int>(device.local_memory_bytes - read_facts(context, function).local_bytes);
  context.check(driver().function_set_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, rest),
                "raise a kernel's limit of local memory");
}

CompiledFunction::CompiledFunction(const Context& context, const device_info& device,
                                   const kernel_descriptor& descriptor, const kernel_variant& variant)
    : context_(context), device_(device) {
  const ptx_code& code = variant.ptx;
  if (code.text == nullptr) {
    fail<unsupported_error>(
        "this kernel has no PTX for {}, as its --targets lack cuda or its compiler was built without a CUDA toolkit; "
        "compile it with both, or choose another device",
        context.device);
  }
  log(Topic::code, "kernel {} ({}:{}) for {}:\n{}", descriptor.name, descriptor.file, descriptor.line, context.device,
      code.text);
  module_.emplace(context, code.text, fmt::format("the kernel at {}:{}", descriptor.file, descriptor.line),
                  "please report this, with the output of LAMBENT_LOG=code");
  function_ = module_->find(descriptor.name);
  facts = read_facts(context, function_);
  facts.source = code.text;
  facts.local_bytes += code.moved_local_bytes;
  if (variant.shape != variant_shape::items) allow_all_local_memory(context, device, function_);
}

Kernel::Kernel(const Context& context, const device_info& device, const kernel_descriptor& descriptor,
               const kernel_variant& variant)
    : CompiledFunction(context, device, descriptor, variant),
      moved_local_bytes_(variant.ptx.moved_local_bytes),
      items_per_thread_(std::max(variant.ptx.items_per_thread, 1U)) {
  if (variant.shape != variant_shape::items) return;
  // The largest size, up to the compiler's, at which the kernel's registers let the most threads be resident.
  int blocks = 0, size = 0;
  context.check(
      driver().best_block_size(&blocks, &size, function_, nullptr, 0, static_cast<int>(variant.ptx.group_size)),
      "choose a kernel's block size");
  block_size_ = std::clamp<std::int64_t>(size, 1, facts.max_group_size);
}

void Kernel::launch(const KernelCall& call, CUstream stream) const {
  const std::size_t dimensions = call.extents.dimensions;
  Triple threads = call.counts();
  // ceil((extent + items_per_thread - 1) / items_per_thread), without overflow.
  threads[0] = divide_up(threads[0] - 1, items_per_thread_) + 1;
  const Triple block =
      call.groups != nullptr ? call.groups->size.fastest_first() : choose_group_shape(threads, block_size_, device_);
  const std::uint64_t local_bytes = call.groups != nullptr ? moved_local_bytes_ + call.groups->dynamic_local_bytes : 0;
  if (divide_up(threads[0], block[0]) > max_groups[0]) {
    fail<unsupported_error>("the last extent of {} is too large for {}; give the range one more dimension",
                            call.extents.text(), context_.device);
  }

  ScratchVector<std::uint64_t> slots = call.slots(2 * dimensions);
  const bool is_plain = call.groups == nullptr;
  for (std::size_t dimension = 0; is_plain && dimension < dimensions; ++dimension) slots.push_back(call.end(dimension));
  const std::size_t first_origin = slots.size(), origins = is_plain && dimensions == 1 ? 1 : dimensions - 1;
  slots.resize(first_origin + origins);
  // The driver reads each parameter's own size, which on this little-endian host is the slot's low bytes.
  auto parameters = call.scratch.vector<void*>(slots.size());
  for (std::uint64_t& slot : slots) parameters.push_back(&slot);

  for_each_grid(threads, block, INT64_MAX, [&](const Triple& origin, const Triple& blocks) {
    for (std::size_t dimension = 0; dimension < origins; ++dimension) {
      const std::size_t axis = dimensions - 1 - dimension;
      slots[first_origin + dimension] = is_plain ? call.origin()[axis] + origin[axis] : origin[axis] / block[axis];
    }
    context_.check(driver().launch_kernel(function_, blocks[0], blocks[1], blocks[2], block[0], block[1], block[2],
                                          local_bytes, stream, parameters.data(), nullptr),
                   "launch a kernel");
  });
}

}  // namespace lambent::detail::cuda
