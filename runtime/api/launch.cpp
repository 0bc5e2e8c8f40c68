// Checks a launch, binds its arguments, and gives it to a recording, to several devices or to one.
#include "api/launch.hpp"

#include "binding/groups.hpp"
#include "binding/request.hpp"
#include "choice/choice.hpp"
#include "choice/stand_in.hpp"
#include "launch/run.hpp"
#include "multi_device/multi_device.hpp"
#include "placement/report.hpp"
#include "queue/handles.hpp"
#include "replay/recording.hpp"
#include "residency/host_code.hpp"
#include "residency/table.hpp"
#include "support/failure.hpp"

#include <optional>

namespace lambent::detail {
namespace {

// Empty if the queue's GPU is the better choice.
std::optional<event> run_on_cpu_if_sooner(Queue& queue, launch_request request, const Extents& extents,
                                          const void* caller) {
  Scratch scratch;
  KernelCall call{.request = request, .extents = extents, .scratch = scratch};
  const Arguments arguments(request, extents, nullptr, access::state(*queue.alternative).device, scratch,
                            {.return_address = caller, .is_for_choice = true});
  if (arguments.awaits_probe) return std::nullopt;
  arguments.fill_in(call);
  Queue& chosen =
      arguments.has_estimates() ? choose_without_sizes(queue) : choose_for(work_of(call, arguments), queue, caller);
  return &chosen != &queue ? std::optional(run_launch(chosen, call, arguments)) : std::nullopt;
}

void launch_probe(Queue& queue, const kernel_descriptor& probe, const void* body, const Extents& extents,
                  const void* caller) {
  launch_request request{&probe, body, nullptr, nullptr, nullptr, extents.dimensions, {}};
  Scratch scratch;
  KernelCall call{.request = request, .extents = extents, .scratch = scratch};
  const Arguments arguments(request, extents, nullptr, queue.device, scratch, {.return_address = caller});
  arguments.fill_in(call);
  call.return_address = caller;
  call.continues = true;  // it is none of the user's launches
  run_launch(queue, call, arguments);
}

event check_and_run(Queue& queue, launch_request request, const void* caller) {
  fetch_for_runtime(request.extents, request.dimensions * sizeof(extent), "it holds the range of a launch");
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
  if (request.descriptor == nullptr) return run_without_descriptor(queue, call);
  const bool chooses = request.hand_written == nullptr && may_choose_for(*request.descriptor, queue);
  if (chooses) {
    if (std::optional<event> done = run_on_cpu_if_sooner(queue, request, extents, caller)) return std::move(*done);
  }
  const bool may_probe = queue.accelerator != nullptr && queue.multi_device == nullptr;
  const Arguments arguments(request, extents, groups, queue.device, scratch,
                            {.return_address = caller,
                             .is_shared = queue.multi_device != nullptr,
                             .has_been_chosen = chooses,
                             .queue = &queue,
                             .launch_probe = may_probe ? launch_probe : nullptr});
  arguments.fill_in(call);
  if (queue.multi_device != nullptr) {
    release_own_table("several devices share a launch");
    return queue.multi_device->run(queue, call, arguments);
  }
  call.return_address = caller;
  return run_launch(queue, call, arguments);
}

event run_anywhere(Queue& queue, const launch_request& request, const void* caller) {
  try {
    return check_and_run(queue, request, caller);
  } catch (const needs_host_memory& reason) {
    const auto& cpu = request.descriptor->first_variant_for(0).cpu;
    if (std::ranges::none_of(cpu, std::identity{})) throw;
    return check_and_run(access::state(stand_in_for(queue, reason)), request, caller);
  }
}

// The program then ends as it would have on threads: with its own message, and its own exit status.
void repeat_on_host(const launch_request& request, std::array<std::int64_t, 3> index) {
  release_own_table("an item has failed");
  CallSite::run_outside([&] { request.run_row(request.body, index.data(), index[request.dimensions - 1] + 1); });
}

}  // namespace

event launch_for(const void* caller, const queue& handle, const launch_request& request) {
  try {
    return salvaging([&] { return run_anywhere(access::state(handle), request, caller); });
  } catch (const ItemFailure& failure) {
    const kernel_descriptor& descriptor = *request.descriptor;
    if ((descriptor.flags & is_optional) != 0 && !descriptor.is_checked() && request.run_row != nullptr)
      repeat_on_host(request, failure.index);
    throw;
  }
}

event launch(const queue& handle, const launch_request& request) {
  const void* caller = outermost_caller(__builtin_return_address(0));
  const CallSite site(request.where);
  return launch_for(caller, handle, request);
}

}  // namespace lambent::detail
