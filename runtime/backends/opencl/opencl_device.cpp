#include "backends/opencl/opencl_device.hpp"

#include "backends/opencl/stream.hpp"
#include "support/failure.hpp"

#include <mutex>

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

  std::unique_ptr<Stream> open_stream(bool can_time) override { return opencl::open_stream(context(), can_time); }

  std::unique_ptr<LoadedKernel> load(const kernel_descriptor& descriptor, const kernel_code& code) override {
    return std::make_unique<Kernel>(context(), info, capabilities_, descriptor, code.opencl);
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
        "bytes "
        "separately",
        id, address.offset);
  }

 private:
  // Merely listing a device makes no context.
  Context context() {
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

  // A GPU's driver allocates at the first use. Using the memory now brings a failure to where the pool can make room.
  cl_int commit(cl_mem memory) {
    const std::lock_guard lock(mutex_);
    cl_int status = CL_SUCCESS;
    if (commit_queue_ == nullptr) commit_queue_.reset(driver().create_queue(context_, handle_, 0, &status));
    const cl_uint word = 0;
    if (status == CL_SUCCESS) {
      status = driver().enqueue_write(commit_queue_.get(), memory, CL_TRUE, 0, sizeof word, &word, 0, nullptr, nullptr);
    }
    // A blocking write may return before it lands, and must not land on top of another queue's.
    return status == CL_SUCCESS ? driver().finish(commit_queue_.get()) : status;
  }

  cl_platform_id platform_;
  cl_device_id handle_;
  Capabilities capabilities_;
  std::mutex mutex_;
  cl_context context_ = nullptr;
  Owned<cl_command_queue> commit_queue_;
};

}  // namespace

std::unique_ptr<Device> make_device(std::string id, const Candidate& candidate) {
  return std::make_unique<OpenclDevice>(std::move(id), candidate);
}

}  // namespace lambent::detail::opencl
