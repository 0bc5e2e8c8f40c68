#include "backends/opencl/source_kernel.hpp"

#include "support/failure.hpp"
#include "support/host_range.hpp"

#include <algorithm>

namespace lambent::detail::opencl {
namespace {

// A hand-written kernel takes no offsets, so an array that starts inside a cl_mem needs one of its own: a sub-buffer if
// it is aligned for that, or else a copy. The driver keeps either until the commands that use it are done.
struct Mapping {
  DeviceAddress address;
  std::size_t bytes;
  bool written;
  Owned<cl_mem> own = {};
  bool is_copy = false;

  cl_mem parent() const { return static_cast<cl_mem>(address.memory); }
  cl_mem memory() const { return own != nullptr ? own.get() : parent(); }
  HostRange span() const { return {address.offset, address.offset + bytes}; }
};

class SourceKernel final : public Launchable {
 public:
  SourceKernel(const Context& context, const device_info& device, Capabilities capabilities, Owned<cl_kernel> kernel,
               std::vector<PlacedParameter> parameters)
      : context_(context),
        sub_buffer_alignment_(capabilities.sub_buffer_alignment),
        kernel_(std::move(kernel)),
        parameters_(std::move(parameters)) {
    facts = read_facts(context, device, kernel_.get());
  }

  void launch(const KernelCall& call, cl_command_queue queue, std::vector<Owned<cl_event>>* events) override {
    auto window_of = call.scratch.vector<std::size_t>(call.arrays.size());
    ScratchVector<Mapping> windows = find_windows(call, window_of);
    for (Mapping& window : windows) open(window, queue);

    std::size_t global[3], local[3];
    std::ranges::copy(call.extents.fastest_first(), global);
    if (call.groups != nullptr) std::ranges::copy(call.groups->size.fastest_first(), local);
    cl_event event = nullptr;
    {
      const std::lock_guard lock(arguments_mutex_);
      set_arguments(call, windows, window_of);
      check_launch(driver().enqueue_kernel(queue, kernel_.get(), call.extents.dimensions, nullptr, global,
                                           call.groups != nullptr ? local : nullptr, 0, nullptr,
                                           events != nullptr ? &event : nullptr),
                   call, context_);
    }
    if (events != nullptr) events->emplace_back(event);
    for (const Mapping& window : windows) {
      if (window.is_copy && window.written) copy(queue, {window.own.get()}, window.address, window.bytes);
    }
  }

 private:
  static const std::byte* place_of(const PlacedParameter& parameter, const KernelCall& call) {
    return static_cast<const std::byte*>(call.request.body) + parameter.offset;
  }

  // Arrays that start at one address share a window.
  ScratchVector<Mapping> find_windows(const KernelCall& call, ScratchVector<std::size_t>& window_of) const {
    auto windows = call.scratch.vector<Mapping>(call.arrays.size());
    for (std::size_t index = 0; index < call.arrays.size(); ++index) {
      const array_path& path = call.request.descriptor->arrays[index];
      const std::size_t bytes = load<ArraySlot>(static_cast<const std::byte*>(call.request.body) + path.offset).bytes;
      const DeviceAddress address = bytes != 0 ? call.arrays[index] : DeviceAddress{};
      auto same = std::find_if(windows.begin(), windows.end(), [&](const Mapping& window) {
        return window.address.memory == address.memory && window.address.offset == address.offset;
      });
      if (same == windows.end()) same = &windows.emplace_back(Mapping{address, 0, false});
      same->bytes = std::max(same->bytes, bytes);
      same->written |= (path.access & access_write) != 0;
      window_of.push_back(same - windows.begin());
    }
    for (const Mapping& written : windows) {
      for (const Mapping& other : windows) {
        if (!written.written || &other == &written || other.parent() != written.parent()) continue;
        if (!other.span().overlaps(written.span())) continue;
        fail<unsupported_error>(
            "two arrays of {} overlap in part and one is written, which {} leaves undefined; pass the whole array and "
            "the offsets",
            call.request.descriptor->name, context_.device);
      }
    }
    return windows;
  }

  void open(Mapping& window, cl_command_queue queue) const {
    if (window.address.offset == 0) return;
    cl_int status = CL_SUCCESS;
    window.is_copy = window.address.offset % sub_buffer_alignment_ != 0;
    const cl_buffer_region region{window.address.offset, window.bytes};
    window.own.reset(
        window.is_copy
            ? driver().create_buffer(context_.handle, CL_MEM_READ_WRITE, window.bytes, nullptr, &status)
            : driver().create_sub_buffer(window.parent(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
    context_.check(status, "pass part of an array");
    if (window.is_copy) copy(queue, window.address, {window.own.get()}, window.bytes);
  }

  void copy(cl_command_queue queue, DeviceAddress from, DeviceAddress to, std::size_t bytes) const {
    context_.check(driver().enqueue_copy(queue, static_cast<cl_mem>(from.memory), static_cast<cl_mem>(to.memory),
                                         from.offset, to.offset, bytes, 0, nullptr, nullptr),
                   "copy part of an array");
  }

  void set_arguments(const KernelCall& call, std::span<const Mapping> windows, std::span<const std::size_t> window_of) {
    for (cl_uint position = 0, array = 0; position < parameters_.size(); ++position) {
      const PlacedParameter& parameter = parameters_[position];
      const auto set = [&](std::size_t size, const void* value) {
        const cl_int status = driver().set_kernel_argument(kernel_.get(), position, size, value);
        if (status == CL_INVALID_ARG_SIZE) {
          fail<usage_error>("parameter {} of {} has {} bytes in the signature, but not in the source; make them agree",
                            position + 1, call.request.descriptor->name, size);
        }
        context_.check(status, "set a kernel's argument");
      };
      if (parameter.type.kind == parameter_kind::value) {
        set(parameter.type.size, place_of(parameter, call));
      } else if (parameter.type.kind == parameter_kind::local_array) {
        set(std::max(load<ArraySlot>(place_of(parameter, call)).bytes, parameter.type.size), nullptr);
      } else {
        cl_mem memory = windows[window_of[array++]].memory();
        set(sizeof(cl_mem), static_cast<const void*>(&memory));
      }
    }
  }

  Context context_;
  std::size_t sub_buffer_alignment_;
  Owned<cl_kernel> kernel_;
  std::vector<PlacedParameter> parameters_;
  std::mutex arguments_mutex_;  // a cl_kernel holds its arguments until it is enqueued
};

}  // namespace

std::shared_ptr<LoadedKernel> adopt_source_kernel(const Context& context, const device_info& device,
                                                  Capabilities capabilities, Owned<cl_kernel> kernel,
                                                  std::vector<PlacedParameter> parameters) {
  return std::make_shared<SourceKernel>(context, device, capabilities, std::move(kernel), std::move(parameters));
}

}  // namespace lambent::detail::opencl
