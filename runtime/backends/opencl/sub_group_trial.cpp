#include "backends/opencl/sub_group_trial.hpp"

#include "backends/opencl/kernel.hpp"
#include "observe/log.hpp"

#include <algorithm>
#include <array>

namespace lambent::detail::opencl {
namespace {

// Its rows end in the middle of sub-groups, and its last sub-group is not full.
constexpr std::size_t trial_group[] = {7, 5, 3};
constexpr std::size_t trial_items = trial_group[0] * trial_group[1] * trial_group[2];

constexpr const char* trial = R"cl(kernel void trial(global uint* is_right) {
  local uint posted[128];
  const uint items = get_local_size(0) * get_local_size(1) * get_local_size(2);
  const uint id = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
  const uint first = id / 32 * 32, count = min(items - first, 32u), lanes = ~0u >> (32 - count);
  const uint next = (id - first + 1) % count;
  uint thirds = 0;
  for (uint lane = 0; lane < count; ++lane) thirds |= (uint)((first + lane) % 3 == 0) << lane;
  posted[id] = id;
  sub_group_meet(lanes);
  const uint taken = sub_group_take(id, next, lanes), votes = sub_group_vote(id % 3 == 0, lanes);
  is_right[id] = posted[first + next] == first + next && taken == first + next && votes == thirds;
}
)cl";

// Empty if there is none.
std::string fault_in_trial(const Context& context, const Dialect& dialect) {
  const Build built = build_text(context, (dialect.definitions(uses_sub_groups) + trial).c_str(),
                                 std::string("-w ") + dialect.standard_option(uses_sub_groups));
  if (built.program == nullptr) return "do not build:\n" + built.log;
  cl_int status = CL_SUCCESS;
  const auto check = [&](cl_int result) { context.check(result, "try its sub-groups"); };
  const Owned<cl_kernel> kernel(driver().create_kernel(built.program.get(), "trial", &status));
  check(status);
  const Owned<cl_command_queue> queue(driver().create_queue(context.handle, context.device_handle, 0, &status));
  check(status);
  std::array<cl_uint, trial_items> is_right{};
  const Owned<cl_mem> answers(driver().create_buffer(context.handle, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                                     sizeof is_right, is_right.data(), &status));
  check(status);
  cl_mem argument = answers.get();
  check(driver().set_kernel_argument(kernel.get(), 0, sizeof(cl_mem), static_cast<const void*>(&argument)));
  status =
      driver().enqueue_kernel(queue.get(), kernel.get(), 3, nullptr, trial_group, trial_group, 0, nullptr, nullptr);
  if (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE) return "refuse some shapes of group";
  check(status);
  check(
      driver().enqueue_read(queue.get(), argument, CL_TRUE, 0, sizeof is_right, is_right.data(), 0, nullptr, nullptr));
  return std::ranges::count(is_right, 1) == trial_items ? "" : "are not runs of 32 consecutive items";
}

}  // namespace

bool passes_sub_group_trial(const Context& context, const Dialect& dialect) {
  const std::string fault = fault_in_trial(context, dialect);
  if (!fault.empty())
    log(Topic::code, "on {} each item is a sub-group, since the driver's own {}", context.device, fault);
  return fault.empty();
}

}  // namespace lambent::detail::opencl
