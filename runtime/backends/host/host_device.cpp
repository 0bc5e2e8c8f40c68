// `host`: the body as the host compiler built it, one item after another on the calling thread.
#include "backends/backend.hpp"
#include "backends/host/fibers.hpp"
#include "backends/processor.hpp"
#include "support/failure.hpp"
#include "support/scope_exit.hpp"

#include <lambent/detail/builtins.hpp>

namespace lambent::detail {
namespace {

constinit thread_local const KernelCall* running_call = nullptr;

class HostDevice final : public InlineDevice {
 public:
  explicit HostDevice(device_info info) : InlineDevice("host", backend::host, std::move(info)) {}

  void run(const KernelCall& call) override {
    std::array<std::int64_t, 3> storage{call.items().begin};
    const std::span index(storage.data(), call.extents.dimensions);
    const KernelCall* outer = std::exchange(running_call, &call);
    const ScopeExit restore([&] { running_call = outer; });
    try {
      if (call.groups != nullptr) {
        return run_groups_on_fibers(*call.groups, call.request.groups->run_item, call.request.body, storage);
      }
      do {
        call.request.run_row(call.request.body, index.data(), call.end(index.size() - 1));
      } while (next_row(index, call));
    } catch (const std::exception& thrown) {
      fail<kernel_error>("item {} failed on host: {}", index_text(index), thrown.what());
    } catch (...) {
      if (!std::current_exception()) throw;  // the thread is being cancelled
      fail<kernel_error>("item {} failed on host: it threw an exception", index_text(index));
    }
  }

  // The host compiler has built the body already.
  std::unique_ptr<LoadedKernel> load(const kernel_descriptor&, const kernel_variant& variant) override {
    auto kernel = std::make_unique<LoadedKernel>();
    kernel->facts = {.source = "the body as the host compiler built it",
                     .max_group_size = info.max_group_size,
                     .private_bytes = variant.private_bytes};
    return kernel;
  }

 private:
  static bool next_row(std::span<std::int64_t> index, const KernelCall& call) {
    index.back() = 0;
    for (std::size_t dimension = index.size() - 1; dimension-- > 0;) {
      if (++index[dimension] < call.end(dimension)) return true;
      index[dimension] = 0;
    }
    return false;
  }
};

}  // namespace

// The sizes of groups reach a body on `host` through its item, so only the pass is asked for.
extern "C" std::int64_t lambent_launch_value(value_kind kind, int) noexcept {
  return kind == value_kind::pass && running_call != nullptr ? running_call->pass : 0;
}

extern "C" std::int64_t lambent_read_counter(std::int64_t) noexcept { return 0; }

Discovery discover_host() {
  device_info info = describe_processor();
  info.language_version = "C++";
  Discovery found;
  found.devices.push_back(std::make_unique<HostDevice>(std::move(info)));
  return found;
}

}  // namespace lambent::detail
