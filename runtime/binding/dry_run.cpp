#include "binding/dry_run.hpp"

#include "backends/cpu/chunks.hpp"
#include "backends/cpu/workers.hpp"
#include "backends/registry.hpp"

#include <unordered_map>

namespace lambent::detail {
namespace {

HostRange range_of(reached_bytes bytes) {
  return bytes.begin < bytes.end ? HostRange{bytes.begin, bytes.end} : HostRange{};
}

struct ThreadState : dry_run_state {
  struct Slots {
    std::unordered_map<const void*, reached_bytes> all;
    const void* last = nullptr;
    reached_bytes* of_last = nullptr;
  };

  ThreadState(const dry_run_plan& plan, const GroupLayout* groups, std::uint32_t sub_group_size)
      : dry_run_state{nullptr, find, {1, 1, 1}, sub_group_size, 0},
        own_arrays(plan.array_marks),
        nested(plan.nested_marks) {
    arrays = own_arrays.data();
    if (groups != nullptr) std::ranges::copy(groups->size.sizes, group_extent);
  }

  static reached_bytes* find(dry_run_state* state, std::uint64_t mark, const void* slot) {
    Slots& slots = static_cast<ThreadState*>(state)->nested[mark];
    if (slots.of_last == nullptr || slots.last != slot) slots.of_last = &slots.all[slots.last = slot];
    return slots.of_last;
  }

  std::vector<reached_bytes> own_arrays;
  std::vector<Slots> nested;
};

void join_same_slots(std::vector<FoundSlot>& slots) {
  std::ranges::sort(slots, {}, &FoundSlot::slot);
  std::size_t kept = 0;
  for (const FoundSlot& each : slots) {
    if (kept != 0 && slots[kept - 1].slot == each.slot) {
      slots[kept - 1].reached = slots[kept - 1].reached.hull(each.reached);
    } else {
      slots[kept++] = each;
    }
  }
  slots.resize(kept);
}

}  // namespace

std::optional<DryRunResult> run_dry(const dry_run_plan& plan, std::span<const std::uint64_t> slots,
                                    const Extents& extents, ItemSlice items, const GroupLayout* groups,
                                    std::uint32_t sub_group_size) {
  static const int threads = discovered(backend::cpu).devices.front()->info.compute_units;
  static Workers& workers = *new Workers(threads);
  Extents own = extents;
  own.sizes[0] = items.size();
  own.items = extents.items_in(items);
  const Chunks chunks(own, threads, /*keep_vectors_whole=*/false);
  std::vector<std::optional<ThreadState>> states(std::min<std::int64_t>(threads, chunks.count()));
  std::atomic<bool> has_given_up = false;
  Pace unknown;
  // Small launches are the ones whose results cannot be kept, and must not wait for threads.
  constexpr std::int64_t few_items = 1024;
  if (own.items <= few_items) unknown.seconds = 0;
  workers.run(chunks.count(), own.items, unknown, [&](int thread, std::int64_t chunk) {
    if (has_given_up.load(std::memory_order_relaxed)) return;
    ThreadState& state = states[thread] ? *states[thread] : states[thread].emplace(plan, groups, sub_group_size);
    Box box = chunks[chunk];
    box.begin[0] += items.begin;
    box.end[0] += items.begin;
    plan.function(slots.data(), box.begin.data(), box.end.data(), &state);
    if (state.has_given_up != 0) has_given_up = true;
  });
  if (has_given_up) return std::nullopt;

  DryRunResult result{std::vector<HostRange>(plan.array_marks), std::vector<std::vector<FoundSlot>>(plan.nested_marks)};
  for (const std::optional<ThreadState>& state : states) {
    if (!state) continue;
    for (std::size_t mark = 1; mark < plan.array_marks; ++mark)
      result.arrays[mark] = result.arrays[mark].hull(range_of(state->own_arrays[mark]));
    for (std::size_t mark = 1; mark < plan.nested_marks; ++mark) {
      for (const auto& [slot, reached] : state->nested[mark].all)
        result.nested[mark].push_back({static_cast<const std::byte*>(slot), range_of(reached)});
    }
  }
  std::ranges::for_each(result.nested, join_same_slots);
  return result;
}

}  // namespace lambent::detail
