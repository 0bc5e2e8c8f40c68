#include "backends/opencl/opencl_device.hpp"

#include "backends/opencl/program.hpp"
#include "backends/opencl/serial_kernel.hpp"
#include "backends/opencl/stream.hpp"
#include "backends/opencl/sub_group_trial.hpp"
#include "backends/unloading.hpp"
#include "support/arithmetic.hpp"
#include "support/failure.hpp"

#include <lambent/detail/buffer_runtime.hpp>

#include <mutex>
#include <optional>

namespace lambent::detail::opencl {
namespace {

class OpenclDevice final : public Accelerator {
 public:
  OpenclDevice(std::string id, const Candidate& candidate)
      : Accelerator(std::move(id), backend::opencl, candidate.info,
                    (candidate.type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR)) != 0),
        platform_(candidate.platform),
        handle_(candidate.handle),
        capabilities_(candidate.capabilities) {}

  std::unique_ptr<Stream> open_stream(bool can_time) override {
    return opencl::open_stream(context(), can_time, !info.is_gpu);
  }

  std::uint32_t traits() const override {
    return on_opencl | (info.is_gpu ? on_gpu : on_opencl_processor) |
           (capabilities_.quirks == Quirks::pocl ? std::uint32_t{if_driver_breaks_groups} : 0);
  }

  // The trial waits for the first kernel that needs it.
  int sub_group_size() const override {
    if (capabilities_.dialect.sub_groups == SubGroups::none) return 1;
    if (sub_group_size_ == 0) {
      const std::lock_guard lock(trial_mutex_);
      if (sub_group_size_ == 0)
        sub_group_size_ = passes_sub_group_trial(context(), capabilities_.dialect) ? warp_size : 1;
    }
    return sub_group_size_;
  }

  std::unique_ptr<LoadedKernel> load(const kernel_descriptor& descriptor, const kernel_variant& variant) override {
    if (variant.shape == variant_shape::serial_groups)
      return std::make_unique<SerialKernel>(context(), info, capabilities_, descriptor, variant);
    Capabilities tried = capabilities_;
    if ((variant.opencl.features & uses_sub_groups) != 0 && sub_group_size() == 1)
      tried.dialect.sub_groups = SubGroups::none;
    return std::make_unique<Kernel>(context(), info, tried, descriptor, variant);
  }

  std::shared_ptr<Program> build(ProgramSource source) override {
    return build_source(context(), *this, capabilities_, std::move(source));
  }

  void* allocate(std::size_t bytes) override {
    cl_int status = CL_SUCCESS;
    Owned<cl_mem> memory(driver().create_buffer(context().handle, CL_MEM_READ_WRITE, bytes, nullptr, &status));
    if (status == CL_SUCCESS && info.is_gpu) status = commit(memory.get());
    if (means_out_of_memory(status) || status == CL_OUT_OF_RESOURCES) return nullptr;
    check(status, "allocate memory", id);
    return memory.release();
  }

  void deallocate(void* memory) override { Release{}(static_cast<cl_mem>(memory)); }

  void* native_address(DeviceAddress address) override {
    if (address.offset == 0) return address.memory;
    fail<unsupported_error>(
        "on {} a cl_mem cannot start inside a buffer; take native() of the whole buffer and pass the offset of {} "
        "bytes separately",
        id, address.offset);
  }

  // Drivers pin a buffer that they allocate on the host, and know its mapped address when a copy names it.
  std::shared_ptr<void> allocate_pinned(std::size_t bytes) override {
    const std::size_t room = bytes + buffer_alignment;
    cl_int status = CL_SUCCESS;
    Owned<cl_mem> memory(
        driver().create_buffer(context().handle, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, room, nullptr, &status));
    cl_command_queue queue = status == CL_SUCCESS ? service_queue() : nullptr;
    if (queue == nullptr) return nullptr;
    void* mapped = driver().enqueue_map(queue, memory.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, room, 0, nullptr,
                                        nullptr, &status);
    if (status != CL_SUCCESS) return nullptr;
    const auto aligned = round_up(reinterpret_cast<std::uintptr_t>(mapped), buffer_alignment);
    return {reinterpret_cast<void*>(aligned), [queue, mapped, handle = memory.release()](void*) {
              if (drivers_unloading()) return;
              driver().enqueue_unmap(queue, handle, mapped, 0, nullptr, nullptr);
              driver().finish(queue);
              Release{}(handle);
            }};
  }

 private:
  // Merely listing a device makes no context.
  Context context() const {
    const std::lock_guard lock(mutex_);
    if (context_ == nullptr) {
      const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                  reinterpret_cast<cl_context_properties>(platform_), 0};
      cl_int status = CL_SUCCESS;
      context_ = driver().create_context(properties, 1, &handle_, nullptr, nullptr, &status);
      check(status, "create a context", id);
    }
    return {context_, handle_, id};
  }

  // For the device's own commands. Null if the driver has no room for it.
  cl_command_queue service_queue() {
    const std::lock_guard lock(mutex_);
    if (service_queue_ == nullptr) service_queue_.reset(driver().create_queue(context_, handle_, 0, nullptr));
    return service_queue_.get();
  }

  // A GPU's driver allocates at the first use. Using the memory now brings a failure to where the pool can make room.
  cl_int commit(cl_mem memory) {
    cl_command_queue queue = service_queue();
    if (queue == nullptr) return CL_OUT_OF_RESOURCES;
    const cl_uint word = 0;
    const cl_int status = driver().enqueue_write(queue, memory, CL_TRUE, 0, sizeof word, &word, 0, nullptr, nullptr);
    // A blocking write may return before it lands, and must not land on top of another queue's.
    return status == CL_SUCCESS ? driver().finish(queue) : status;
  }

  cl_platform_id platform_;
  cl_device_id handle_;
  Capabilities capabilities_;
  mutable std::mutex trial_mutex_;
  mutable std::atomic<int> sub_group_size_ = 0;  // until the trial
  mutable std::mutex mutex_;
  mutable cl_context context_ = nullptr;
  Owned<cl_command_queue> service_queue_;
};

}  // namespace

std::unique_ptr<Device> make_device(std::string id, const Candidate& candidate) {
  return std::make_unique<OpenclDevice>(std::move(id), candidate);
}

}  // namespace lambent::detail::opencl
