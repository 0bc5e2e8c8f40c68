#include "launch/run.hpp"

#include "launch/atomic_turns.hpp"
#include "launch/dispatch.hpp"
#include "launch/held_buffers.hpp"
#include "placement/placement.hpp"
#include "queue/handles.hpp"

#include <algorithm>

namespace lambent::detail {
namespace {

// Where the arrays are for a device that works in the host's memory. For another, none has a place yet.
ScratchVector<DeviceAddress> first_addresses(const Queue& queue, const Arguments& arguments, Scratch& scratch) {
  auto addresses = scratch.vector<DeviceAddress>(arguments.arrays.size());
  for (const BoundArray& array : arguments.arrays)
    addresses.push_back({queue.accelerator == nullptr ? reinterpret_cast<void*>(array.first) : nullptr});
  return addresses;
}

std::shared_ptr<Timing> run_in_parts(Queue& queue, LoadedKernel& kernel, const KernelCall& call, Parts& parts,
                                     bool& has_started) {
  Copier& copier = parts.copier();
  Timings timings;
  for (std::size_t part = 0; part < parts.count(); ++part) {
    Scratch scratch;
    HostCopies copies(scratch);
    const ItemSlice items = parts.prepare(part, copies, scratch);
    for (const HostCopy& copy : copies.uploads) copier.upload(copy);
    copier.end_uploads();
    std::shared_ptr<Timing> timing = dispatch(queue, &kernel, call.part(items, scratch, part != 0, parts.manner()));
    has_started = true;
    if (queue.timed) timings.push_back(std::move(timing));
    for (const HostCopy& copy : copies.downloads) copier.download(copy);
    parts.note_started(part);
  }
  copier.finish_downloads();
  return queue.timed ? std::make_shared<TotalTiming>(std::move(timings)) : nullptr;
}

}  // namespace

event run_launch(Queue& queue, KernelCall& call, const Arguments& arguments,
                 std::optional<std::span<const DeviceAddress>> held_at) {
  const kernel_descriptor& descriptor = *call.request.descriptor;
  const bool has_own_memory = queue.accelerator != nullptr;

  // Load the code.
  LoadedKernel* kernel = kernel_for(call, queue);

  // Hold what other launches may use too.
  ScratchVector<DeviceAddress> addresses = first_addresses(queue, arguments, call.scratch);
  call.arrays = addresses;
  std::optional<AtomicTurn> turn;
  if (!held_at) turn.emplace(descriptor, arguments, has_own_memory, call.scratch);
  ResidentArrays resident(queue, call, arguments);
  std::optional<HeldBuffers> buffers;
  if (!held_at) {
    buffers.emplace(arguments.arrays, queue.device, call.scratch).prepare(queue, addresses);
  } else if (has_own_memory) {
    std::ranges::copy(*held_at, addresses.begin());
  }

  bool has_started = false;
  try {
    // Measure and place the host arrays, and copy them in.
    Report report(descriptor);
    std::optional<Placement> placement;
    if (has_own_memory && !returns_early(queue, descriptor, arguments))
      placement.emplace(queue, call, arguments, addresses, resident);
    if (descriptor.has_record())
      call.fault = placement ? placement->place_report(report) : DeviceAddress{&report.record()};
    Parts* parts = placement ? placement->place_arrays() : nullptr;
    if (placement) placement->copy_in();

    // Run.
    std::shared_ptr<Timing> timing =
        parts != nullptr ? run_in_parts(queue, *kernel, call, *parts, has_started) : dispatch(queue, kernel, call);
    has_started = true;
    Mark launched = queue.mark();
    if (buffers && has_own_memory) buffers->record(launched);
    buffers.reset();
    resident.record(launched);

    // Copy out what does not stay, and report.
    if (placement) placement->copy_out();
    if (descriptor.has_record()) report.deliver(queue.device);
    return access::make_event(std::move(launched), std::move(timing));
  } catch (const error& failure) {
    if (buffers && has_own_memory) buffers->record_failure(queue.mark());
    resident.record_failure(queue.mark());
    // Its caller would take another kind of error for a refusal, and do the work again.
    if (has_started && (descriptor.flags & is_optional) != 0 && dynamic_cast<const kernel_error*>(&failure) == nullptr)
      throw device_error(failure.what());
    throw;
  }
}

event run_without_descriptor(Queue& queue, const KernelCall& call) {
  release_own_table("a kernel on host may use any array");
  queue.finish();
  std::shared_ptr<Timing> timing = dispatch(queue, nullptr, call);
  event done = access::make_event(queue.mark(), std::move(timing));
  queue.finish();  // so that the event is ready
  return done;
}

bool returns_early(const Queue& queue, const kernel_descriptor& descriptor, const Arguments& arguments) {
  const auto is_buffer = [](const BoundArray& array) { return array.path->kind == array_kind::buffer; };
  return queue.accelerator != nullptr && !descriptor.has_record() && std::ranges::all_of(arguments.arrays, is_buffer);
}

}  // namespace lambent::detail
