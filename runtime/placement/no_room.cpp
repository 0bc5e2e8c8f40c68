#include "placement/no_room.hpp"

#include "queue/pool.hpp"
#include "support/failure.hpp"

namespace lambent::detail {
namespace {

struct SiteRange {
  const BoundArray* array;
  const access_site* site;
  HostRange range;

  std::string place() const { return fmt::format("{}:{}", site->file, site->line); }
};

std::vector<SiteRange> range_of_each_site(const HostRegions& regions, const ChunkPlan::Need& need) {
  std::vector<SiteRange> found;
  const ItemBox row = ItemBox::of(regions.call.extents, need.widest_row);
  for (const BoundArray& array : regions.arguments.arrays) {
    if (!regions.lies_in(array, *need.region)) continue;
    Scratch scratch;
    const ScratchVector<Offsets> offsets = run_footprint(array.path->footprint, regions.call.values, row, scratch);
    for (const access_site& site : sites_of(*regions.call.request.descriptor, *array.path)) {
      found.push_back(
          {&array, &site, site.step >= 0 ? offsets[site.step].within(array.first, array.range) : array.range});
    }
  }
  return found;
}

std::string explain(const HostRegions& regions, const ChunkPlan::Need& need) {
  if (const char* obstacle = regions.obstacle()) return obstacle;
  const std::vector<SiteRange> sites = range_of_each_site(regions, need);
  if (sites.empty()) return "the compiler could not follow its addresses";
  const SiteRange& widest =
      *std::ranges::max_element(sites, {}, [](const SiteRange& each) { return each.range.size(); });
  if ((widest.site->facts & access_is_exact) == 0 && widest.range.size() > need.row_bytes / 2) {
    return fmt::format("{} uses {} at an index that does not follow from the item's", widest.place(),
                       widest.array->path->name);
  }
  if (!regions.trusts_footprints()) return "--check cannot prove beforehand that its indices are in bounds";
  const SiteRange& lowest =
      *std::ranges::min_element(sites, {}, [](const SiteRange& each) { return each.range.begin; });
  const SiteRange& highest = *std::ranges::max_element(sites, {}, [](const SiteRange& each) { return each.range.end; });
  return fmt::format("a single {} reaches across {} bytes of {}, at {}{}",
                     regions.call.extents.dimensions == 1 ? "item" : "index of the range's first dimension",
                     highest.range.end - lowest.range.begin, lowest.array->path->name, lowest.place(),
                     lowest.place() != highest.place() ? " and " + highest.place() : "");
}

}  // namespace

void fail_for_lack_of_room(Queue& queue, const HostRegions& regions, const ChunkPlan& plan) {
  const ChunkPlan::Need& need = plan.greediest();
  const device_info& info = queue.device.info;
  fail<out_of_memory>(
      "{} needs {} bytes on {}, and too few of its {} are free{} ({} hold other arrays, and one allocation may have "
      "{}); the launch cannot run in chunks, because {}; work in pieces, or use another device",
      need.region->name, need.bytes, queue.device.id, info.global_memory_bytes, queue.pool().limit_note(),
      queue.pool().taken_bytes(), info.max_allocation_bytes, explain(regions, need));
}

}  // namespace lambent::detail
