#include "launch/combining_groups.hpp"

#include "addresses/footprint.hpp"
#include "support/arithmetic.hpp"

#include <bit>

namespace lambent::detail {
namespace {

struct CombiningTuning {
  std::uint64_t group_size;
  std::uint64_t groups_per_unit;
  std::uint64_t bytes_for_slots;   // of local memory
  std::uint64_t bytes_for_copies;  // less, so that more groups stay resident
  std::uint64_t most_copies;
  std::uint64_t most_elements_per_slot;  // a processor would mispredict the misses
};

constexpr CombiningTuning gpu_tuning{256, 8, 40 << 10, 20 << 10, 32, 4};
constexpr CombiningTuning processor_tuning{1, 8, 512 << 10, 0, 1, 1};
// For a table of which the cache could hold only a small part: enough for its busiest places.
constexpr std::uint64_t few_slots = 1024;

struct CacheShape {
  std::uint64_t slots = 2;  // so that each table's cache is a multiple of 8 bytes
  std::uint64_t copies = 1;

  std::uint64_t bytes(const combining_plan& plan) const {
    std::uint64_t sum = 0;
    for (const update_target& table : plan.tables) sum += slots * combining_slot_bytes(table, copies);
    return sum;
  }
};

CacheShape choose_cache(const KernelCall& call, const CombiningTuning& tuning, std::uint64_t room) {
  const combining_plan& plan = call.request.descriptor->combining;
  const auto fits = [&](CacheShape shape, std::uint64_t limit) { return shape.bytes(plan) <= std::min(limit, room); };
  CacheShape shape;
  while (plan.tables.count != 0 && fits({2 * shape.slots}, tuning.bytes_for_slots)) shape.slots *= 2;
  std::uint64_t wanted = 2;
  for (std::size_t table = 0; table < plan.tables.count; ++table) {
    const std::uint64_t elements = call.table_bytes[table] / plan.tables[table].size;
    wanted = std::max(wanted, elements == 0 || elements > tuning.most_elements_per_slot * shape.slots
                                  ? few_slots
                                  : std::bit_ceil(elements));
  }
  shape.slots = std::min(shape.slots, wanted);
  while (shape.copies < tuning.most_copies && fits({shape.slots, 2 * shape.copies}, tuning.bytes_for_copies))
    shape.copies *= 2;
  return shape;
}

}  // namespace

std::shared_ptr<Timing> launch_combining_groups(Queue& queue, Stream& stream, LoadedKernel& kernel,
                                                const KernelCall& call, bool timed) {
  const kernel_descriptor& descriptor = *call.request.descriptor;
  const combining_plan& plan = descriptor.combining;
  const device_info& device = queue.device.info;
  const CombiningTuning& tuning = device.is_gpu ? gpu_tuning : processor_tuning;
  const std::uint64_t items = call.extents.items_in(call.items());
  const std::uint64_t size = std::bit_floor(std::min<std::uint64_t>(tuning.group_size, kernel.facts.max_group_size));
  const std::uint64_t most_partials = (Queue::workspace_bytes - combining_partials_offset) / sizeof(std::uint64_t);
  const std::uint64_t most_groups = std::min(tuning.groups_per_unit * std::max(device.compute_units, 1),
                                             most_partials / std::max<std::uint64_t>(plan.variables.count, 1));
  const std::uint64_t block = round_up(divide_up(items, most_groups), size), count = divide_up(items, block);
  const std::uint64_t exchange_bytes = (size + 1) * sizeof(std::uint64_t);
  const CacheShape cache = choose_cache(
      call, tuning, device.local_memory_bytes - kernel.facts.local_bytes - exchange_bytes - local_alignment);

  Scratch scratch;
  auto arrays = scratch.vector<DeviceAddress>(call.arrays.size() + 1);
  for (const DeviceAddress& array : call.arrays) arrays.push_back(array);
  arrays.push_back(queue.workspace());
  auto values = scratch.vector<std::uint64_t>(call.values.size() + combining_value_count + plan.variables.count);
  for (const std::uint64_t value : call.values) values.push_back(value);
  values.resize(values.size() + combining_value_count);
  std::uint64_t* added = &values[call.values.size()];
  added[combining_first_row] = call.items().begin;
  added[combining_items] = items;
  added[combining_middle_extent] = call.extents.dimensions == 3 ? call.extents.sizes[1] : 1;
  added[combining_last_extent] = call.extents.sizes[call.extents.dimensions - 1];
  added[combining_group_size] = size;
  added[combining_group_count] = count;
  added[combining_block_items] = block;
  added[combining_slots] = cache.slots;
  added[combining_copies] = cache.copies;
  for (const update_target& variable : plan.variables)
    values.push_back(value_of_step(descriptor.pattern_steps.begin(), variable.offset, call.values));

  const auto line_of = [](std::int64_t length) { return Extents{{length, 1, 1}, 1, length}; };
  const Extents work_items = line_of(count * size);
  const GroupLayout groups{line_of(size), line_of(count), exchange_bytes + cache.bytes(plan)};
  return stream.launch(kernel, {call.request, work_items, scratch, call.variant, arrays, values, call.fault, &groups},
                       timed);
}

}  // namespace lambent::detail
