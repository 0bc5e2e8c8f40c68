// Lets a whole algorithm choose its device, as a launch does.
#include "choice/choice.hpp"
#include "binding/request.hpp"
#include "choice/stand_in.hpp"
#include "queue/handles.hpp"
#include "replay/recording.hpp"
#include "residency/host_code.hpp"
#include "support/failure.hpp"

#include <lambent/detail/algorithms/runtime.hpp>

namespace lambent::detail::algorithms {
namespace {

queue handle_of(const Queue& chosen, const queue& asked) {
  const Queue& own = access::state(asked);
  return &chosen == &own ? asked : *own.alternative;
}

}  // namespace

bool chooses_device(const queue& asked) {
  return access::state(asked).alternative != nullptr && Recording::active() == nullptr;
}

queue choose_queue(const queue& asked, const effort& needed, std::initializer_list<operand> operands,
                   std::source_location where) {
  const void* caller = outermost_caller(__builtin_return_address(0));
  const CallSite site(where);
  const auto is_buffer = [](const operand& each) { return each.place.buffer != nullptr; };
  if (!chooses_device(asked) || std::ranges::any_of(operands, is_buffer)) return asked;
  Scratch scratch;
  Work work{where.file_name() + where.line(),
            double(needed.elements),
            double(needed.operations),
            needed.passes,
            needed.has_result,
            scratch.vector<Operand>(operands.size())};
  for (const auto& [place, is_read, is_written] : operands) {
    if (place.bytes != 0)
      work.operands.push_back({{place.first, place.first + place.bytes}, double(place.bytes), is_read, is_written});
  }
  return handle_of(salvaging([&]() -> Queue& { return choose_for(work, access::state(asked), caller); }), asked);
}

queue stand_in_for(const queue& asked, const needs_host_memory& reason) {
  return detail::stand_in_for(access::state(asked), reason);
}

queue choose_queue(const queue& asked, const launch_request& as_one_item, std::int64_t elements) {
  const void* caller = outermost_caller(__builtin_return_address(0));
  launch_request request = as_one_item;
  const CallSite site(request.where);
  Queue& own = access::state(asked);
  if (request.descriptor == nullptr) return asked;
  check_descriptor(request.descriptor, own.device, own.device_named);
  if (!is_open_to_choice(*request.descriptor)) return asked;
  const Extents extents = check_range(request);
  Scratch scratch;
  KernelCall call{.request = request, .extents = extents, .scratch = scratch};
  const Arguments arguments(request, extents, nullptr, access::state(*own.alternative).device, scratch,
                            {.return_address = caller, .is_for_choice = true});
  if (arguments.awaits_probe) return asked;
  if (arguments.has_estimates()) return handle_of(choose_without_sizes(own), asked);
  arguments.fill_in(call);
  Work work = work_of(call, arguments);
  work.items = double(elements);
  work.operations /= work.items;
  return handle_of(salvaging([&]() -> Queue& { return choose_for(work, own, caller); }), asked);
}

}  // namespace lambent::detail::algorithms
