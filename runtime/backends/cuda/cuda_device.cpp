// `cuda:N`: finds NVIDIA's cards and owns their contexts and memory.
#include "backends/backend.hpp"
#include "backends/cuda/driver.hpp"
#include "backends/cuda/kernel.hpp"
#include "backends/cuda/program.hpp"
#include "backends/cuda/stream.hpp"
#include "backends/cuda/tensor_product.hpp"
#include "support/environment.hpp"
#include "support/failure.hpp"

#include <mutex>

namespace lambent::detail::cuda {
namespace {

constexpr int oldest_major_version = 7;  // the compiler's PTX is for sm_70

std::uint32_t allowed_tensor_cores() {
  static const std::uint32_t allowed = [] {
    constexpr const char* variable = "LAMBENT_TENSOR_CORES";
    constexpr std::string_view choices[] = {"never", "sm_80", "auto"};
    constexpr std::uint32_t guards[] = {0, on_sm80, on_sm80 | on_sm90};
    return guards[choose(variable, environment_word(variable).value_or("auto"), choices)];
  }();
  return allowed;
}

class CudaDevice final : public Accelerator {
 public:
  CudaDevice(std::string id, device_info info, CUdevice handle, bool is_first, std::uint32_t tensor_cores)
      : Accelerator(std::move(id), backend::cuda, std::move(info), true),
        handle_(handle),
        is_first_(is_first),
        tensor_cores_(tensor_cores) {}

  std::unique_ptr<Stream> open_stream(bool /*can_time*/) override { return cuda::open_stream(context()); }

  std::uint32_t traits() const override { return on_gpu | (tensor_cores_ & allowed_tensor_cores()); }
  int sub_group_size() const override { return warp_size; }

  std::unique_ptr<LoadedKernel> load(const kernel_descriptor& descriptor, const kernel_variant& variant) override {
    const ContextScope scope(context());
    if (variant.shape == variant_shape::tensor_product)
      return load_tensor_product(context(), info, descriptor, variant);
    return std::make_unique<Kernel>(context(), info, descriptor, variant);
  }

  std::shared_ptr<Program> build(ProgramSource source) override {
    return build_source(context(), *this, std::move(source));
  }

  void* allocate(std::size_t bytes) override {
    const ContextScope scope(context());
    CUdeviceptr memory = 0;
    const CUresult result = driver().mem_alloc(&memory, bytes);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
    check(result, "allocate memory", id);
    return reinterpret_cast<void*>(memory);
  }

  void deallocate(void* memory) override {
    release(context(), &Driver::mem_free, reinterpret_cast<CUdeviceptr>(memory));
  }

  void* native_address(DeviceAddress address) override { return reinterpret_cast<void*>(address.flat()); }

  std::unique_ptr<Interface> make_current() override {
    struct Current final : Interface {
      explicit Current(const Context& context) : scope(context) {}
      ContextScope scope;
    };
    return std::make_unique<Current>(context());
  }

  std::shared_ptr<void> allocate_pinned(std::size_t bytes) override {
    const Context owner = context();
    const ContextScope scope(owner);
    void* memory = nullptr;
    if (driver().host_alloc(&memory, bytes, 0) != CUDA_SUCCESS) return nullptr;
    return {memory, [owner](void* pinned) { release(owner, &Driver::host_free, pinned); }};
  }

  bool streams_may_share_memory() const override { return true; }

  bool can_capture() const override { return true; }

  std::unique_ptr<Replay> capture(DeviceAddress pass_counter, const std::function<void(Stream&)>& launches) override {
    return cuda::capture(context(), pass_counter, launches);
  }

 private:
  // A context takes long to make and much of the card's memory, so merely listing a card makes none.
  Context context() {
    const std::lock_guard lock(context_mutex_);
    if (context_ == nullptr) {
      CUcontext retained = nullptr;
      check(driver().primary_context_retain(&retained, handle_), "create a context", id);
      context_ = retained;
    }
    return {context_, id, is_first_};
  }

  CUdevice handle_;
  bool is_first_;
  std::uint32_t tensor_cores_;
  std::mutex context_mutex_;
  CUcontext context_ = nullptr;
};

struct Card {
  std::string id;
  CUdevice handle = 0;

  int attribute(CUdevice_attribute which) const {
    int value = 0;
    check(driver().device_get_attribute(&value, which, handle), "read a property", id);
    return value;
  }

  int driver_version() const {
    int version = 0;
    check(driver().driver_get_version(&version), "read the driver's version", id);
    return version;
  }

  // The guards of the code whose PTX both the card and its driver take.
  std::uint32_t tensor_cores() const {
    const int major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    const bool is_hopper = major == 9 && attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) == 0;
    return (major >= 8 && driver_version() >= 11'010 ? on_sm80 : 0U) |
           (is_hopper && std::min(driver_version(), CUDA_VERSION) >= 12'000 ? on_sm90 : 0U);
  }

  device_info info() const {
    device_info info;
    char name[256] = {};
    check(driver().device_get_name(name, sizeof name - 1, handle), "read the name", id);
    const int version = driver_version();
    check(driver().device_total_mem(&info.global_memory_bytes, handle), "read the size of memory", id);
    info.name = name;
    info.vendor = "NVIDIA";
    info.version = fmt::format("sm_{}{}", attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                               attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
    info.driver_version = fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
    info.language_version = "PTX";
    info.clock_mhz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000;
    info.compute_units = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    info.local_memory_bytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    info.constant_memory_bytes = attribute(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY);
    info.max_allocation_bytes = info.global_memory_bytes;
    info.max_group_size = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    info.max_group_extent = {attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z),
                             attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                             attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)};
    info.has_double = true;
    info.is_gpu = true;
    return info;
  }
};

void add_card(int ordinal, Discovery& found) {
  Card card{fmt::format("cuda:{}", ordinal)};
  try {
    check(driver().device_get(&card.handle, ordinal), "open the card", card.id);
    device_info info = card.info();
    if (card.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) < oldest_major_version) {
      found.notes.push_back(
          {"cuda",
           fmt::format("{} ({}) is {}, and Lambent's PTX needs sm_70 or later", card.id, info.name, info.version),
           "use this card through OpenCL"});
      return;
    }
    found.devices.push_back(
        std::make_unique<CudaDevice>(card.id, std::move(info), card.handle, ordinal == 0, card.tensor_cores()));
  } catch (const error& failure) {
    found.notes.push_back({"cuda", failure.what(), "reinstall the NVIDIA driver if this persists"});
  }
}

}  // namespace
}  // namespace lambent::detail::cuda

namespace lambent::detail {

Discovery discover_cuda() {
  Discovery found;
  try {
    int count = 0;
    CUresult result = cuda::driver().init(0);
    if (result == CUDA_SUCCESS) result = cuda::driver().device_get_count(&count);
    if (result == CUDA_SUCCESS && count == 0) result = CUDA_ERROR_NO_DEVICE;
    if (result != CUDA_SUCCESS) {
      found.notes.push_back({"cuda", "the NVIDIA driver did not start: " + cuda::describe(result),
                             "check that nvidia-smi lists a card and that CUDA_VISIBLE_DEVICES does not hide it"});
    }
    for (int ordinal = 0; ordinal < count; ++ordinal) cuda::add_card(ordinal, found);
  } catch (const LoadFailure& failure) {
    found.notes.push_back({"cuda", fmt::format("the NVIDIA driver could not be loaded ({})", failure.what()),
                           "install it if this machine has an NVIDIA card"});
  }
  return found;
}

}  // namespace lambent::detail
