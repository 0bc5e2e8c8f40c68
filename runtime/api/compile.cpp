// lambent::compile.
#include "backends/code_cache.hpp"
#include "backends/registry.hpp"
#include "binding/groups.hpp"
#include "binding/request.hpp"
#include "queue/handles.hpp"
#include "support/failure.hpp"

#include <algorithm>

namespace lambent::detail {
namespace {

int required_items(const int* extents) {
  if (extents == nullptr) return 0;
  int items = 1;
  for (; *extents != 0; ++extents) items *= *extents;
  return items;
}

// A launch picks one of the variants of the code, so all are built and the figures hold for any.
KernelFacts build_variants(const kernel_descriptor& descriptor, Device& device) {
  const kernel_variant& general = descriptor.first_variant_for(device.traits());
  KernelFacts facts = CodeCache::find_or_load(descriptor, general, device).facts;
  const auto include = [&](const KernelFacts& other) {
    facts.max_group_size = std::min(facts.max_group_size, other.max_group_size);
    facts.local_bytes = std::max(facts.local_bytes, other.local_bytes);
    facts.private_bytes = std::max(facts.private_bytes, other.private_bytes);
    facts.compile_seconds += other.compile_seconds;
  };
  for (const kernel_variant& variant : std::span(descriptor.variants.begin(), &general)) {
    if (!variant.is_right_for(device.traits() | launch_facts)) continue;
    const KernelFacts& other = CodeCache::find_or_load(descriptor, variant, device).facts;
    // The groups and the local memory of tiles are not the user's.
    if ((variant.guard & if_tiles_pay) != 0) {
      facts.compile_seconds += other.compile_seconds;
    } else {
      include(other);
    }
  }
  if (descriptor.fallback != nullptr) include(build_variants(*descriptor.fallback, device));
  return facts;
}

}  // namespace

kernel_info compile_kernel(const device& handle, const kernel_descriptor* descriptor, const int* required,
                           std::source_location where) {
  const CallSite site(where);
  Device& device = access::state(handle);
  check_descriptor(descriptor, device, access::is_named(handle));
  const int group_size = required_items(required);
  if (group_size > device.info.max_group_size) {
    fail<usage_error>("the body's item type fixes a group of {} items, and {} takes up to {}; use a smaller one",
                      group_size, device.id, device.info.max_group_size);
  }
  const std::uint64_t local_bytes =
      descriptor != nullptr && descriptor->groups != nullptr ? descriptor->groups->local_bytes : 0;
  check_local_memory(local_bytes, device);

  KernelFacts facts = descriptor != nullptr ? build_variants(*descriptor, device) : host_device().load({}, {})->facts;
  facts.local_bytes = std::max(facts.local_bytes, local_bytes);
  return access::make_kernel_info(facts, group_size);
}

}  // namespace lambent::detail
