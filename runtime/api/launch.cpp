// Checks a launch, binds its arguments, and gives it to a recording, to several devices or to one.
#include "binding/groups.hpp"
#include "binding/request.hpp"
#include "launch/run.hpp"
#include "multi_device/multi_device.hpp"
#include "queue/handles.hpp"
#include "replay/recording.hpp"
#include "support/failure.hpp"

#include <optional>

namespace lambent::detail {

event launch(const queue& handle, const launch_request& given) {
  launch_request request = given;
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
  if (request.descriptor == nullptr) return run_without_descriptor(queue, call);
  const Arguments arguments(request, extents, groups, queue.device, scratch);
  arguments.fill_in(call);
  return queue.multi_device != nullptr ? queue.multi_device->run(queue, call, arguments)
                                       : run_launch(queue, call, arguments);
}

}  // namespace lambent::detail
