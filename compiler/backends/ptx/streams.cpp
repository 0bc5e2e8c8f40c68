#include "backends/ptx/streams.hpp"

#include "analysis/work.hpp"
#include "backends/ptx/early_loads.hpp"
#include "backends/ptx/tuning.hpp"
#include "ir/layout.hpp"

#include <llvm/IR/InstIterator.h>

#include <numeric>

namespace lambent::compiler::ptx {
namespace {

using namespace llvm;

constexpr std::size_t max_accesses = 128;

using Group = SmallVector<const SharedAccess*, 4>;

// Which item's stride an access falls in, counted from its own: -1 for `a[i - 1]`.
std::int64_t window_of(const SharedAccess& access) {
  return divideFloorSigned(access.address->offset, access.address->stride);
}

bool is_regular(const SharedAccess& access) {
  if (!access.is_plain || !access.is_unconditional || !access.type) return false;
  if (!access.address || access.address->stride <= 0 || access.address->stride > tuning::max_bytes_per_stream)
    return false;
  std::int64_t start = access.address->offset - window_of(access) * access.address->stride;
  return start + *access.size <= access.address->stride;
}

// A load moves to the start of its item. A store moves to the end, where the moved stores keep their order.
SmallPtrSet<const SharedAccess*, 16> movable_accesses(const ItemMemory& memory) {
  SmallPtrSet<const SharedAccess*, 16> movable;
  for (const SharedAccess& access : reverse(memory.accesses())) {
    auto is_in_the_way = [&](const SharedAccess& other) {
      if (&other == &access || !ItemMemory::conflict(access, other)) return false;
      if (access.reads) return memory.may_follow(access, other);
      return memory.may_follow(other, access) && !(other.writes && movable.contains(&other));
    };
    if (is_regular(access) && none_of(memory.accesses(), is_in_the_way)) movable.insert(&access);
  }
  return movable;
}

bool can_load_early(const SharedAccess& access, const ItemMemory& memory, const Foreseeable& foreseeable) {
  auto* load = dyn_cast<LoadInst>(&access.instruction());
  bool is_shared_by_row = access.address && access.address->stride == 0;
  return load && access.array && access.is_plain && !is_shared_by_row && !load->getType()->isPointerTy() &&
         foreseeable.covers(*load) && none_of(memory.accesses(), [&](const SharedAccess& other) {
           return ItemMemory::conflict(access, other) && memory.may_follow(access, other);
         });
}

// Members of a group lie within one stride. A store may not join a group past another store that it conflicts with.
void add_to_group(std::vector<Group>& groups, const SharedAccess& access) {
  for (Group& group : reverse(groups)) {
    const SharedAccess& first = *group.front();
    if (first.writes != access.writes) continue;
    if (first.address->differs_only_by_offset(*access.address) && window_of(first) == window_of(access))
      return group.push_back(&access);
    if (any_of(group, [&](const SharedAccess* other) { return ItemMemory::conflict(access, *other); })) break;
  }
  groups.push_back({&access});
}

Stream make_stream(const Group& group) {
  Stream stream{{}, group.front()->address->stride, group.front()->writes};
  std::vector<Span> spans;
  for (const SharedAccess* access : group)
    spans.push_back({access->address->offset, access->address->offset + *access->size});
  spans = merged(std::move(spans));
  stream.is_dense = spans.size() == 1 && spans[0].size() == stream.stride;
  for (const SharedAccess* access : group)
    stream.members.push_back({&access->instruction(), access->type, getLoadStoreAlignment(&access->instruction()),
                              access->address->offset - spans[0].begin});
  return stream;
}

unsigned cost_of(Function& item) {
  unsigned cost = 0;
  for (Instruction& instruction : instructions(item)) cost += gpu_cost_of(instruction);
  return cost;
}

unsigned choose_items_per_thread(const Streams& streams, unsigned cost) {
  std::int64_t widest = 0;
  std::int64_t total = 0;
  auto count = [&](std::int64_t bytes) {
    widest = std::max(widest, bytes);
    total += bytes;
  };
  for (const Stream& stream : streams.all) count(stream.stride);
  for (const LoadInst* load : streams.early_loads) count(load->getDataLayout().getTypeStoreSize(load->getType()));
  // Just enough for the widest stream to fill whole accesses: more would spread a warp's addresses apart.
  std::int64_t items = tuning::access_width / std::gcd<std::int64_t>(widest, tuning::access_width);
  // Accesses that cannot merge stay together however many there are, and more of them in flight pay.
  if (!streams.can_merge) items *= 2;
  while (items > 1 &&
         (items > tuning::max_items_per_thread || items * widest > tuning::max_bytes_per_stream ||
          items * total > tuning::max_bytes_per_thread || items * cost > tuning::max_instructions_per_thread))
    items /= 2;
  return unsigned(items);
}

}  // namespace

Streams find_streams(const Kernel& kernel) {
  Function& item = *kernel.item;
  unsigned cost = cost_of(item);
  if (has_loops(item) || cost > tuning::max_instructions_per_thread) return {};
  ItemMemory memory(kernel);
  if (memory.accesses().size() > max_accesses || may_wait_for_others(kernel, memory)) return {};

  auto movable = movable_accesses(memory);
  std::vector<Group> groups;
  Foreseeable foreseeable(item);
  Streams streams{.all = {}, .early_loads = {}, .can_merge = true};
  unsigned late_loads = 0;
  for (const SharedAccess& access : memory.accesses()) {
    if (movable.contains(&access)) {
      add_to_group(groups, access);
      continue;
    }
    if (can_load_early(access, memory, foreseeable))
      streams.early_loads.push_back(cast<LoadInst>(&access.instruction()));
    else if (access.reads && access.is_plain && !(access.address && access.address->stride == 0))
      ++late_loads;
    if (access.address ? access.address->stride != 0 : access.writes && access.is_plain) streams.can_merge = false;
  }
  for (const Group& group : groups) streams.all.push_back(make_stream(group));
  // Between branches each item waits for such loads by itself, and more threads hide that better than more items.
  auto is_load = [](const SharedAccess& access) { return access.reads; };
  if (streams.empty() || (item.size() > 1 && 2 * late_loads > count_if(memory.accesses(), is_load))) return {};
  auto is_dense = [](const Stream& stream) { return stream.is_dense; };
  streams.can_merge = streams.can_merge && !streams.all.empty() && all_of(streams.all, is_dense);
  streams.items_per_thread = choose_items_per_thread(streams, cost);
  bool merges_members =
      streams.can_merge && any_of(streams.all, [](const Stream& stream) { return stream.members.size() > 1; });
  return streams.items_per_thread > 1 || merges_members ? streams : Streams{};
}

}  // namespace lambent::compiler::ptx
