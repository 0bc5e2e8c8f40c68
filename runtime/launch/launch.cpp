// The steps of a launch, on each kind of device.
#include "access.hpp"
#include "launch/arguments.hpp"
#include "launch/checks.hpp"
#include "launch/dispatch.hpp"
#include "launch/groups.hpp"
#include "launch/held_buffers.hpp"
#include "launch/slices.hpp"
#include "launch/staging.hpp"
#include "replay/recording.hpp"
#include "support/failure.hpp"

#include <lambent/detail/sequence.hpp>

#include <algorithm>
#include <optional>

namespace lambent::detail {
namespace {

// Nothing is known of the body, so it reaches buffers as any host code does.
event launch_without_descriptor(Queue& queue, const KernelCall& call) {
  queue.finish();
  std::shared_ptr<Timing> timing = dispatch(queue, nullptr, call);
  event done = access::make_event(queue.mark(), std::move(timing));
  queue.finish();  // so that the event is ready
  return done;
}

event launch_inline(Queue& queue, KernelCall& call, const Arguments& arguments) {
  auto addresses = call.scratch.vector<DeviceAddress>(arguments.arrays.size());
  for (const BoundArray& array : arguments.arrays) addresses.push_back({array.range.data()});
  call.arrays = addresses;
  Report report(*call.request.descriptor);
  if (call.request.descriptor->has_record()) call.fault = {&report.record()};

  HeldBuffers buffers(arguments.arrays, queue.device, call.scratch);
  // `host` is the reference, so it does not rely on the compiler's finding that a buffer is overwritten.
  buffers.prepare_on_host(queue.device.backend == backend::host);
  const KernelAccessScope kernel_access;
  std::shared_ptr<Timing> timing = dispatch(queue, nullptr, call);
  report.deliver(queue.device);
  return access::make_event(queue.mark(), std::move(timing));
}

// For a kernel that uses nothing but buffers and values.
event launch_and_return(Queue& queue, LoadedKernel& kernel, const KernelCall& call, HeldBuffers& buffers) {
  std::shared_ptr<Timing> timing = dispatch(queue, &kernel, call);
  Mark launched = queue.mark();
  buffers.record(launched);
  return access::make_event(std::move(launched), std::move(timing));
}

event launch_and_collect(Queue& queue, LoadedKernel& kernel, KernelCall& call, const Arguments& arguments,
                         HeldBuffers& buffers, std::span<DeviceAddress> addresses) {
  Report report(*call.request.descriptor);
  Staging staging(arguments, queue, call);
  staging.place(addresses);
  if (call.request.descriptor->has_record()) call.fault = staging.add_report(report);

  std::shared_ptr<Timing> timing;
  if (SlicedLaunch sliced(queue, call, arguments, staging); !sliced.pays() || !sliced.run(kernel, timing)) {
    staging.upload();
    timing = dispatch(queue, &kernel, call);
  }
  Mark launched = queue.mark();
  buffers.record(launched);
  buffers.release();

  staging.collect();
  report.deliver(queue.device);
  return access::make_event(std::move(launched), std::move(timing));
}

event launch_on_accelerator(Queue& queue, KernelCall& call, const Arguments& arguments) {
  LoadedKernel& kernel = *kernel_for(call, queue);
  auto addresses = call.scratch.vector<DeviceAddress>(arguments.arrays.size());
  addresses.resize(arguments.arrays.size());
  call.arrays = addresses;
  HeldBuffers buffers(arguments.arrays, queue.device, call.scratch);
  buffers.prepare_on_device(queue, addresses);

  const auto is_buffer = [](const BoundArray& array) { return array.path->kind == array_kind::buffer; };
  const bool stays_on_device =
      !call.request.descriptor->has_record() && std::ranges::all_of(arguments.arrays, is_buffer);
  try {
    return stays_on_device ? launch_and_return(queue, kernel, call, buffers)
                           : launch_and_collect(queue, kernel, call, arguments, buffers, addresses);
  } catch (const error&) {
    buffers.record_failure(queue.mark());
    throw;
  }
}

}  // namespace

event launch(const queue& handle, const launch_request& request) {
  const CallSite site(request.where);
  Queue& queue = access::state(handle);
  const Extents extents = check_range(request);
  std::optional<GroupLayout> layout;
  GroupLayout* groups =
      request.groups != nullptr ? &layout.emplace(check_groups(request, extents, queue.device)) : nullptr;
  check_descriptor(request.descriptor, queue.device, queue.device_named);
  if (Recording* recording = Recording::active()) {
    recording->add(queue, request, extents, groups);
    return {};
  }
  queue.await_host_side();
  if (extents.items == 0) return access::make_event(queue.mark());

  Scratch scratch;
  KernelCall call{.request = request, .extents = extents, .scratch = scratch, .groups = groups};
  if (request.descriptor == nullptr) return launch_without_descriptor(queue, call);
  const Arguments arguments(request, extents, groups, queue.device, scratch);
  call.code = arguments.code;
  call.watch = arguments.watch;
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
