#include "launch/run.hpp"

#include "access.hpp"
#include "launch/atomic_turns.hpp"
#include "launch/dispatch.hpp"
#include "launch/held_buffers.hpp"
#include "launch/slices.hpp"
#include "launch/streaming.hpp"

#include <algorithm>

namespace lambent::detail {
namespace {

event run_in_host_memory(Queue& queue, KernelCall& call, const Arguments& arguments) {
  auto addresses = call.scratch.vector<DeviceAddress>(arguments.arrays.size());
  for (const BoundArray& array : arguments.arrays) addresses.push_back({array.range.data()});
  call.arrays = addresses;
  Report report(*call.request.descriptor);
  if (call.request.descriptor->has_record()) call.fault = {&report.record()};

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
                         HeldBuffers* buffers, std::span<DeviceAddress> addresses) {
  Report report(*call.request.descriptor);
  const Reach reach(call, arguments);
  Staging staging(reach, queue);
  if (call.request.descriptor->has_record()) call.fault = staging.add_report(report);

  std::shared_ptr<Timing> timing;
  if (!staging.try_to_place_all(addresses)) {
    timing = run_streamed(queue, kernel, reach, staging, addresses);
  } else if (SlicedLaunch sliced(queue, call, arguments, staging.copies);
             !sliced.pays() || !sliced.run(kernel, timing)) {
    staging.upload();
    timing = dispatch(queue, &kernel, call);
  }
  Mark launched = queue.mark();
  if (buffers != nullptr) {
    buffers->record(launched);
    buffers->release();
  }

  staging.collect();
  report.deliver(queue.device);
  return access::make_event(std::move(launched), std::move(timing));
}

event run_on_accelerator(Queue& queue, KernelCall& call, const Arguments& arguments) {
  LoadedKernel& kernel = *kernel_for(call, queue);
  auto addresses = call.scratch.vector<DeviceAddress>(arguments.arrays.size());
  addresses.resize(arguments.arrays.size());
  call.arrays = addresses;
  HeldBuffers buffers(arguments.arrays, queue.device, call.scratch);
  buffers.prepare_on_device(queue, addresses);
  try {
    return returns_early(queue, *call.request.descriptor, arguments)
               ? launch_and_return(queue, kernel, call, buffers)
               : launch_and_collect(queue, kernel, call, arguments, &buffers, addresses);
  } catch (const error&) {
    buffers.record_failure(queue.mark());
    throw;
  }
}

}  // namespace

bool returns_early(const Queue& queue, const kernel_descriptor& descriptor, const Arguments& arguments) {
  const auto is_buffer = [](const BoundArray& array) { return array.path->kind == array_kind::buffer; };
  return queue.accelerator != nullptr && !descriptor.has_record() && std::ranges::all_of(arguments.arrays, is_buffer);
}

event run_call(Queue& queue, KernelCall& call, const Arguments& arguments) {
  const AtomicTurn turn(*call.request.descriptor, arguments, queue.accelerator != nullptr, call.scratch);
  if (queue.accelerator != nullptr) return run_on_accelerator(queue, call, arguments);
  HeldBuffers buffers(arguments.arrays, queue.device, call.scratch);
  // `host` is the reference, so it does not rely on the compiler's finding that a buffer is overwritten.
  buffers.prepare_on_host(queue.device.backend == backend::host);
  return run_in_host_memory(queue, call, arguments);
}

event run_without_descriptor(Queue& queue, const KernelCall& call) {
  queue.finish();
  std::shared_ptr<Timing> timing = dispatch(queue, nullptr, call);
  event done = access::make_event(queue.mark(), std::move(timing));
  queue.finish();  // so that the event is ready
  return done;
}

void run_with_buffers_ready(Queue& queue, KernelCall& call, const Arguments& arguments,
                            std::span<DeviceAddress> addresses) {
  if (queue.accelerator == nullptr) {
    run_in_host_memory(queue, call, arguments);
  } else {
    call.arrays = addresses;
    access::mark(launch_and_collect(queue, *kernel_for(call, queue), call, arguments, nullptr, addresses)).wait();
  }
}

}  // namespace lambent::detail
