#include "launch/dispatch.hpp"

#include "backends/code_cache.hpp"
#include "checks/watched_run.hpp"
#include "devices.hpp"
#include "launch/combining_groups.hpp"
#include "launch/groups.hpp"
#include "memory/pool.hpp"
#include "support/failure.hpp"
#include "support/log.hpp"

#include <chrono>

namespace lambent::detail {
namespace {

void log_launch(const KernelCall& call, const Device& device) {
  if (!logs(Topic::launches)) return;
  const bool disjoint = call.request.descriptor != nullptr && call.request.hand_written == nullptr &&
                        call.code == call.request.descriptor->disjoint_code;
  print_message(CallSite::lead(fmt::format("launch {} items on {}{}{}", call.extents.text(), device.id, call.manner,
                                           call.watch != Watch::none ? ", one at a time, to watch them"
                                           : call.combines()         ? ", combining their updates"
                                           : disjoint                ? ", with the code for disjoint arrays"
                                                                     : "")));
}

std::shared_ptr<Timing> run_inline(Queue& queue, InlineDevice& device, const KernelCall& call,
                                   const Activity& activity) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = queue.timed ? Clock::now() : Clock::time_point();
  try {
    call.watch == Watch::none ? device.run(call) : run_watched(call, device);
  } catch (const kernel_error&) {
    queue.meter.count_launches(call.continues ? 0 : 1, nullptr,
                               activity);  // as on the devices that report a fault afterwards
    throw;
  }
  return queue.timed ? std::make_shared<MeasuredTiming>(Clock::now() - start) : nullptr;
}

// The driver does not say how much it needs.
constexpr std::size_t room_for_the_driver = std::size_t{32} << 20;

LoadedKernel& load_for(const KernelCall& call, Queue& queue) {
  if (!call.combines()) return load_making_room(*call.request.descriptor, *call.code, queue);
  queue.workspace();
  const kernel_descriptor& descriptor = combining_descriptor(*call.request.descriptor->combining, queue.device);
  return load_making_room(descriptor, *descriptor.code, queue);
}

}  // namespace

LoadedKernel& load_making_room(const kernel_descriptor& descriptor, const kernel_code& code, Queue& queue) {
  for (;;) {
    try {
      return CodeCache::find_or_load(descriptor, code, queue.device);
    } catch (const out_of_memory&) {
      if (!make_room_for_driver(queue)) throw;
    }
  }
}

bool make_room_for_driver(Queue& queue) { return queue.pool().make_room(room_for_the_driver); }

LoadedKernel* kernel_for(const KernelCall& call, Queue& queue) {
  const launch_request& request = call.request;
  if (queue.accelerator == nullptr || request.descriptor == nullptr) return nullptr;
  LoadedKernel& kernel = request.hand_written != nullptr ? **request.hand_written : load_for(call, queue);
  if (call.groups != nullptr) check_kernel_limit(call.groups->size, kernel.facts, queue.device);
  return &kernel;
}

std::shared_ptr<Timing> submit(Queue& queue, Stream& stream, LoadedKernel& kernel, const KernelCall& call, bool timed) {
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
  queue.meter.count_launches(call.continues ? 0 : 1, timing, activity);
  return timing;
}

}  // namespace lambent::detail
