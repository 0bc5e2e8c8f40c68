#include "backends/opencl/serial_kernel.hpp"

#include "support/failure.hpp"

#include <algorithm>
#include <bit>

namespace lambent::detail::opencl {
namespace {

// The items' state lies on the stack of one of the driver's threads. This much of it is taken without asking.
constexpr std::uint64_t modest_stack_bytes = std::uint64_t(128) << 10;

std::int64_t items_within(std::uint64_t bytes, const kernel_variant& variant, const device_info& device) {
  return static_cast<std::int64_t>(
      std::clamp<std::uint64_t>(bytes / std::max<std::uint64_t>(variant.item_bytes, 1), 1, device.max_group_size));
}

std::string capacity_macro(std::int64_t items) { return fmt::format("#define ITEM_CAPACITY {}\n", items); }

}  // namespace

SerialKernel::SerialKernel(const Context& context, const device_info& device, Capabilities capabilities,
                           const kernel_descriptor& descriptor, const kernel_variant& variant)
    : Kernel(context, device, capabilities, descriptor, variant,
             capacity_macro(items_within(modest_stack_bytes, variant, device))),
      capacity_(items_within(modest_stack_bytes, variant, device)) {
  facts.max_group_size = items_within(thread_stack_bytes() / 16 * 15, variant, device);
  facts.private_bytes = std::max(variant.private_bytes, variant.item_bytes);
}

void SerialKernel::launch(const KernelCall& call, cl_command_queue queue, std::vector<Owned<cl_event>>* events) {
  const GroupLayout& groups = *call.groups;
  const std::lock_guard lock(arguments_mutex_);
  if (groups.size.items > capacity_) {
    const std::int64_t larger =
        std::min(facts.max_group_size, static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(groups.size.items)));
    build(capacity_macro(larger));
    capacity_ = larger;
  }
  set_own_arguments(call);
  for (const std::int64_t count : groups.count.used()) add_argument(&count, sizeof count);
  for (const std::int64_t size : groups.size.used()) {
    const auto narrow = static_cast<cl_int>(size);
    add_argument(&narrow, sizeof narrow);
  }
  add_local_array(groups);
  enqueue(call, groups.count.fastest_first(), {1, 1, 1}, queue, events);
}

}  // namespace lambent::detail::opencl
