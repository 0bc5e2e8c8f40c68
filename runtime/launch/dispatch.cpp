#include "launch/dispatch.hpp"

#include "backends/code_cache.hpp"
#include "checks/watched_run.hpp"
#include "devices.hpp"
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

// Code takes the device's memory too.
LoadedKernel& load_making_room(const KernelCall& call, Queue& queue) {
  constexpr std::size_t room_for_code = std::size_t{32} << 20;
  for (;;) {
    try {
      return CodeCache::find_or_load(*call.request.descriptor, *call.code, queue.device);
    } catch (const out_of_memory&) {
      if (!queue.pool().make_room(room_for_code)) throw;
    }
  }
}

}  // namespace

LoadedKernel* kernel_for(const KernelCall& call, Queue& queue) {
  const launch_request& request = call.request;
  if (queue.accelerator == nullptr || request.descriptor == nullptr) return nullptr;
  LoadedKernel& kernel = request.hand_written != nullptr ? **request.hand_written : load_making_room(call, queue);
  if (call.groups != nullptr) check_kernel_limit(call.groups->size, kernel.facts, queue.device);
  return &kernel;
}

std::shared_ptr<Timing> dispatch(Queue& queue, LoadedKernel* kernel, const KernelCall& call) {
  const launch_request& request = call.request;
  Device& device = request.descriptor != nullptr ? queue.device : host_device();
  if (!call.continues) log_launch(call, device);
  const Activity activity("kernel", request.hand_written != nullptr ? request.descriptor->name : nullptr);
  std::shared_ptr<Timing> timing = kernel != nullptr
                                       ? queue.stream().launch(*kernel, call, queue.timed)
                                       : run_inline(queue, static_cast<InlineDevice&>(device), call, activity);
  queue.meter.count_launches(call.continues ? 0 : 1, timing, activity);
  return timing;
}

}  // namespace lambent::detail
