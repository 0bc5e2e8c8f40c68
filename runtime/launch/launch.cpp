// Checks a launch, binds its arguments, and gives it to a recording, to several devices or to one.
#include "access.hpp"
#include "launch/checks.hpp"
#include "launch/groups.hpp"
#include "launch/run.hpp"
#include "replay/recording.hpp"
#include "support/failure.hpp"
#include "team/team.hpp"

#include <lambent/detail/sequence.hpp>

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
  return queue.team != nullptr ? queue.team->run(queue, call, arguments) : run_call(queue, call, arguments);
}

void check_output_length(const char* algorithm, std::size_t length, std::size_t needed, std::source_location where) {
  if (length >= needed) return;
  const CallSite site(where);
  fail<usage_error>("{} has {} results, but its output holds only {}; enlarge the output first", algorithm, needed,
                    length);
}

}  // namespace lambent::detail
