// The steps of a launch, on each kind of device.
#include "access.hpp"
#include "backends/code_cache.hpp"
#include "devices.hpp"
#include "launch/arguments.hpp"
#include "launch/groups.hpp"
#include "launch/held_buffers.hpp"
#include "launch/staging.hpp"
#include "support/failure.hpp"
#include "support/log.hpp"

#include <lambent/detail/sequence.hpp>

#include <chrono>

namespace lambent::detail {
namespace {

class MeasuredTiming final : public Timing {
 public:
  explicit MeasuredTiming(std::chrono::duration<double> time) : seconds_(time.count()) {}

  bool known() override { return true; }
  double wait_for_seconds() override { return seconds_; }

 private:
  double seconds_;
};

Extents check_range(const launch_request& request) {
  const Extents extents = check_extents({request.extents, request.dimensions}, "range");
  if (request.groups != nullptr) return extents;
  for (std::size_t dimension = 0; dimension < extents.dimensions; ++dimension) {
    if (static_cast<std::uint64_t>(extents.sizes[dimension]) <= request.index_limits[dimension]) continue;
    fail<usage_error>(
        "the range's extent {} does not fit the body's index type, whose largest value is {}; declare the index as "
        "std::int64_t",
        extents.sizes[dimension], request.index_limits[dimension]);
  }
  return extents;
}

void check_version(const kernel_descriptor& descriptor) {
  if (descriptor.version == descriptor_version) return;
  fail<usage_error>(
      "this kernel was compiled with descriptor version {}, but the runtime library reads version {}; rebuild the "
      "program with the lambent-c++ that belongs to this library",
      descriptor.version, descriptor_version);
}

void check_host_may_stand_in(const Queue& queue) {
  if (queue.device.backend == backend::host) return;
  if (queue.device_named) {
    fail<unsupported_error>(
        "this file was compiled without Lambent's plugin, so its kernels cannot run on {}; compile it with "
        "lambent-c++, or choose the device host",
        queue.device.id);
  }
  static std::atomic_flag warned;
  if (warned.test_and_set()) return;
  print_message(CallSite::lead(fmt::format(
      "warning: this file was compiled without Lambent's plugin, so its kernels run on host, one item after another, "
      "and not on {}; compile it with lambent-c++, or set LAMBENT_DEVICE=host",
      queue.device.id)));
}

void log_launch(const KernelCall& call, const Device& device) {
  if (!logs(Topic::launches)) return;
  const kernel_descriptor* descriptor = call.request.descriptor;
  const bool disjoint = descriptor != nullptr && call.code == descriptor->disjoint_code;
  print_message(CallSite::lead(fmt::format("launch {} items on {}{}", call.extents.text(), device.id,
                                           disjoint ? ", with the code for disjoint arrays" : "")));
}

event run_inline(Queue& queue, InlineDevice& device, const KernelCall& call) {
  using Clock = std::chrono::steady_clock;
  log_launch(call, device);
  const Clock::time_point start = queue.timed ? Clock::now() : Clock::time_point();
  std::shared_ptr<Timing> timing;
  try {
    device.run(call);
  } catch (const kernel_error&) {
    queue.meter.count_launch(nullptr);  // as on the devices that report a fault afterwards
    throw;
  }
  if (queue.timed) timing = std::make_shared<MeasuredTiming>(Clock::now() - start);
  queue.meter.count_launch(timing);
  return access::make_event(queue.mark(), std::move(timing));
}

// Nothing is known of the body, so it reaches buffers as any host code does.
event launch_without_descriptor(Queue& queue, const KernelCall& call) {
  queue.finish();
  event done = run_inline(queue, host_device(), call);
  queue.finish();  // so that the event is ready
  return done;
}

event launch_inline(Queue& queue, KernelCall& call, const Arguments& arguments) {
  auto addresses = call.scratch.vector<DeviceAddress>(arguments.arrays.size());
  for (const BoundArray& array : arguments.arrays) addresses.push_back({array.range.data()});
  call.arrays = addresses;
  Report report(*call.request.descriptor);
  if (call.request.descriptor->has_record()) call.fault = {&report.record()};

  HeldBuffers buffers(arguments, queue.device, call.scratch);
  // `host` is the reference, so it does not rely on the compiler's finding that a buffer is overwritten.
  buffers.prepare_on_host(queue.device.backend == backend::host);
  const KernelAccessScope kernel_access;
  event done = run_inline(queue, static_cast<InlineDevice&>(queue.device), call);
  report.deliver(queue.device);
  return done;
}

event launch_on_accelerator(Queue& queue, KernelCall& call, const Arguments& arguments) {
  const kernel_descriptor& descriptor = *call.request.descriptor;
  LoadedKernel& kernel = CodeCache::find_or_load(*call.code, queue.device,
                                                 [&] { return queue.accelerator->load(descriptor, *call.code); });
  auto addresses = call.scratch.vector<DeviceAddress>(arguments.arrays.size());
  addresses.resize(arguments.arrays.size());
  call.arrays = addresses;

  if (call.groups != nullptr) check_kernel_limit(*call.groups, kernel, queue.device);

  Report report(descriptor);
  Staging staging(arguments, queue, call.scratch);
  HeldBuffers buffers(arguments, queue.device, call.scratch);
  buffers.prepare_on_device(queue, addresses);
  staging.upload(addresses);
  if (descriptor.has_record()) call.fault = staging.add_report(report);

  log_launch(call, queue.device);
  std::shared_ptr<Timing> timing = queue.stream().launch(kernel, call, queue.timed);
  Mark launched = queue.mark();
  buffers.record_and_release(launched);
  queue.meter.count_launch(timing);

  staging.collect();
  report.deliver(queue.device);
  return access::make_event(std::move(launched), std::move(timing));
}

}  // namespace

event launch(const queue& handle, const launch_request& request) {
  const CallSite site(request.where);
  Queue& queue = access::state(handle);
  const Extents extents = check_range(request);
  std::optional<GroupLayout> layout;
  GroupLayout* groups =
      request.groups != nullptr ? &layout.emplace(check_groups(request, extents, queue.device)) : nullptr;
  if (request.descriptor != nullptr) {
    check_version(*request.descriptor);
  } else {
    check_host_may_stand_in(queue);
  }
  queue.await_other_devices();
  if (extents.items == 0) return access::make_event(queue.mark());

  Scratch scratch;
  KernelCall call{.request = request, .extents = extents, .scratch = scratch, .groups = groups};
  if (request.descriptor == nullptr) return launch_without_descriptor(queue, call);
  const Arguments arguments(request, extents, groups, queue.device, scratch);
  call.code = arguments.code;
  call.values = arguments.values;
  return queue.accelerator != nullptr ? launch_on_accelerator(queue, call, arguments)
                                      : launch_inline(queue, call, arguments);
}

void check_output_length(const char* algorithm, std::size_t length, std::size_t needed, std::source_location where) {
  if (length >= needed) return;
  const CallSite site(where);
  fail<usage_error>("{} has {} results, but its output holds only {}; enlarge the output first", algorithm, needed,
                    length);
}

}  // namespace lambent::detail
