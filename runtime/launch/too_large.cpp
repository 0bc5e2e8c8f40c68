#include "launch/too_large.hpp"

#include "memory/pool.hpp"
#include "support/failure.hpp"

namespace lambent::detail {
namespace {

struct SiteReach {
  const BoundArray* array;
  const access_site* site;
  HostRange range;

  std::string place() const { return fmt::format("{}:{}", site->file, site->line); }
};

std::vector<SiteReach> reach_of_each_site(const Reach& reach, const ChunkPlan::Need& need) {
  std::vector<SiteReach> found;
  const ItemBox row = ItemBox::of(reach.call.extents, need.widest_row);
  for (const BoundArray& array : reach.arguments.arrays) {
    if (!reach.lies_in(array, *need.region)) continue;
    Scratch scratch;
    const ScratchVector<Offsets> offsets = run_footprint(*array.path, reach.call.values, row, scratch);
    for (const access_site& site : sites_of(*reach.call.request.descriptor, *array.path)) {
      found.push_back({&array, &site, site.step >= 0 ? offsets[site.step].within(array.range) : array.range});
    }
  }
  return found;
}

std::string explain(const Reach& reach, const ChunkPlan::Need& need) {
  if (const char* obstacle = reach.obstacle()) return obstacle;
  const std::vector<SiteReach> sites = reach_of_each_site(reach, need);
  if (sites.empty()) return "the compiler could not follow its addresses";
  const SiteReach& widest =
      *std::ranges::max_element(sites, {}, [](const SiteReach& each) { return each.range.size(); });
  if ((widest.site->facts & access_is_exact) == 0 && widest.range.size() > need.row_bytes / 2) {
    return fmt::format("{} uses {} at an index that does not follow from the item's", widest.place(),
                       widest.array->path->name);
  }
  if (!reach.trusts_footprints()) return "--check cannot prove beforehand that its indices are in bounds";
  const SiteReach& lowest =
      *std::ranges::min_element(sites, {}, [](const SiteReach& each) { return each.range.begin; });
  const SiteReach& highest = *std::ranges::max_element(sites, {}, [](const SiteReach& each) { return each.range.end; });
  return fmt::format("a single {} reaches across {} bytes of {}, at {}{}",
                     reach.call.extents.dimensions == 1 ? "item" : "index of the range's first dimension",
                     highest.range.end - lowest.range.begin, lowest.array->path->name, lowest.place(),
                     lowest.place() != highest.place() ? " and " + highest.place() : "");
}

}  // namespace

void fail_as_too_large(Queue& queue, const Reach& reach, const ChunkPlan& plan) {
  const ChunkPlan::Need& need = plan.greediest();
  const device_info& info = queue.device.info;
  fail<out_of_memory>(
      "{} needs {} bytes on {}, and too few of its {} are free{} ({} hold other arrays, and one allocation may have "
      "{}); the launch cannot run in chunks, because {}; work in pieces, or use another device",
      need.region->name, need.bytes, queue.device.id, info.global_memory_bytes, queue.pool().limit_note(),
      queue.pool().taken_bytes(), info.max_allocation_bytes, explain(reach, need));
}

}  // namespace lambent::detail
