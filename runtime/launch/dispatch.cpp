#include "launch/dispatch.hpp"

#include "backends/registry.hpp"
#include "binding/collapse.hpp"
#include "binding/groups.hpp"
#include "binding/tile_grid.hpp"
#include "checked/instrumented_run.hpp"
#include "launch/combining_groups.hpp"
#include "memory/buffer.hpp"
#include "observe/log.hpp"
#include "queue/driver_room.hpp"
#include "support/failure.hpp"

#include <chrono>

namespace lambent::detail {
namespace {

// As its variant counts the items.
Extents extents_to_run(const KernelCall& call) {
  return call.variant != nullptr && call.variant->collapses()
             ? collapsed_extents(*call.request.descriptor->collapse, call.values, call.extents)
             : call.extents;
}

void log_launch(const KernelCall& call, const Device& device) {
  if (!logs(Topic::launches)) return;
  const std::uint32_t guard = call.variant != nullptr ? call.variant->guard : 0;
  const bool collapses = (guard & if_loops_collapse) != 0,
             disjoint = (guard & if_arrays_are_disjoint) != 0 && !collapses;
  print_message(
      CallSite::lead(fmt::format("launch {} items on {}{}{}{}", call.extents.text(), device.id, call.manner,
                                 collapses ? ", as " + extents_to_run(call).text() + " with their loops" : "",
                                 call.instrumentation != Instrumentation::none ? ", one at a time, to look for races"
                                 : call.combines()                             ? ", combining their updates"
                                 : (guard & on_sm90) != 0                      ? ", with the code for sm_90"
                                 : (guard & on_sm80) != 0                      ? ", with the code for sm_80"
                                 : call.has_tiles()                            ? ", in tiles"
                                 : disjoint                                    ? ", with the code for disjoint arrays"
                                                                               : "")));
}

std::shared_ptr<Timing> run_inline(Queue& queue, InlineDevice& device, const KernelCall& call,
                                   const Activity& activity) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = queue.timed ? Clock::now() : Clock::time_point();
  // Without a descriptor nothing is known of the body, so it reaches buffers as any host code does.
  std::optional<KernelAccessScope> kernel_access;
  if (call.request.descriptor != nullptr) kernel_access.emplace();
  try {
    call.instrumentation == Instrumentation::none ? device.run(call.over(extents_to_run(call)))
                                                  : run_instrumented(call, device);
  } catch (const kernel_error&) {
    queue.accounting.count_launches(call.continues ? 0 : 1, nullptr,
                                    activity);  // as on the devices that report a fault afterwards
    throw;
  }
  return queue.timed ? std::make_shared<MeasuredTiming>(Clock::now() - start) : nullptr;
}

LoadedKernel& load_for(const KernelCall& call, Queue& queue) {
  if (call.combines()) queue.workspace();
  return load_making_room(*call.request.descriptor, *call.variant, queue);
}

std::shared_ptr<Timing> launch_tiles(const Device& device, Stream& stream, LoadedKernel& kernel, const KernelCall& call,
                                     bool timed) {
  const gpu_tiles& tiles = *call.variant->tile_plan;
  Scratch scratch;
  const TileGrid grid(tiles, call.arrays, call.values, call.extents, call.items(), device.info, scratch);
  GroupLayout groups{{{1, 1, 1}, grid.groups.dimensions, tiles.threads}, grid.groups};
  Extents threads = grid.groups;
  threads.items *= tiles.threads;
  threads.sizes[threads.dimensions - 1] *= groups.size.sizes[threads.dimensions - 1] = tiles.threads;
  return stream.launch(
      kernel, {call.request, threads, scratch, call.variant, call.arrays, grid.values, call.fault, &groups}, timed);
}

}  // namespace

LoadedKernel* kernel_for(const KernelCall& call, Queue& queue) {
  const launch_request& request = call.request;
  if (queue.accelerator == nullptr || request.descriptor == nullptr) return nullptr;
  LoadedKernel& kernel = request.hand_written != nullptr ? **request.hand_written : load_for(call, queue);
  if (call.groups != nullptr) check_kernel_limit(call.groups->size, kernel.facts, queue.device);
  return &kernel;
}

std::shared_ptr<Timing> submit(Queue& queue, Stream& stream, LoadedKernel& kernel, const KernelCall& given,
                               bool timed) {
  const Extents extents = extents_to_run(given);
  const KernelCall call = given.over(extents);
  if (call.has_tiles()) return launch_tiles(queue.device, stream, kernel, call, timed);
  return call.combines() ? launch_combining_groups(queue, stream, kernel, call, timed)
                         : stream.launch(kernel, call, timed);
}

std::shared_ptr<Timing> dispatch(Queue& queue, LoadedKernel* kernel, const KernelCall& call) {
  const launch_request& request = call.request;
  Device& device = request.descriptor != nullptr ? queue.device : host_device();
  if (!call.continues) log_launch(call, device);
  const Activity activity("kernel", request.hand_written != nullptr ? request.descriptor->name : nullptr);
  std::shared_ptr<Timing> timing =
      kernel != nullptr
          ? start_making_room(queue, [&] { return submit(queue, queue.stream(), *kernel, call, queue.timed); })
          : run_inline(queue, static_cast<InlineDevice&>(device), call, activity);
  queue.accounting.count_launches(call.continues ? 0 : 1, timing, activity);
  return timing;
}

}  // namespace lambent::detail
