#include "placement/chunk_plan.hpp"

#include "support/arithmetic.hpp"

#include <numeric>

namespace lambent::detail {
namespace {

// One is filled while a kernel runs on the next and the third is emptied.
constexpr std::size_t most_slots = 3;
// Nothing overlaps the first chunk's upload, or the last one's download.
constexpr std::size_t wanted_chunks = 32;
constexpr std::size_t smallest_wanted_slot = std::size_t{8} << 20;
// How often a byte may be copied, on average, because neighbouring chunks share it.
constexpr std::size_t most_repeats = 64;

}  // namespace

ChunkPlan::ChunkPlan(const HostRegions& regions, const device_info& device) : regions_(regions), device_(device) {
  const ItemSlice all = regions.call.items();
  for (const Region& region : regions.all) {
    Scratch scratch;
    Need need{&region, Mapping(regions, region, all, scratch).bytes(), 0, all, true};
    for (const std::int64_t row : {all.begin, std::midpoint(all.begin, all.end), all.end - 1}) {
      const std::size_t bytes = Mapping(regions, region, {row, row + 1}, scratch).bytes();
      if (bytes <= need.row_bytes) continue;
      need.row_bytes = bytes;
      need.widest_row = {row, row + 1};
    }
    const bool is_small = need.bytes <= device.global_memory_bytes / (16 * regions.all.size());
    need.stays = regions.obstacle() != nullptr || need.row_bytes > need.bytes / 4 * 3 ||
                 (is_small && need.bytes < smallest_wanted_slot / 64);
    needs.push_back(need);
  }
}

std::size_t ChunkPlan::staying_bytes() const {
  std::size_t bytes = 0;
  for (const Need& need : needs) bytes += need.stays ? need.bytes : 0;
  return bytes;
}

const ChunkPlan::Need& ChunkPlan::greediest() const {
  return *std::ranges::max_element(needs, {},
                                   [](const Need& need) { return need.stays ? need.bytes : need.row_bytes; });
}

std::optional<Chunking> ChunkPlan::cut(std::size_t room) const {
  std::size_t bytes = 0, row_bytes = 0;
  for (const Need& need : needs) {
    if (need.stays) continue;
    bytes += need.bytes;
    row_bytes += round_up(need.row_bytes, Mapping::alignment);
  }
  if (bytes == 0) return std::nullopt;
  Chunking chunking{{}, std::clamp<std::size_t>(room / (2 * row_bytes), 1, most_slots), 0};
  const std::size_t wanted = std::max({bytes / wanted_chunks, smallest_wanted_slot, 4 * row_bytes});
  chunking.slot_bytes = std::min({room / chunking.slots, wanted, device_.max_allocation_bytes});
  std::size_t bytes_allowed = most_repeats * bytes;
  if (!add_chunks(regions_.call.items(), chunking, bytes_allowed)) return std::nullopt;
  chunking.slots = std::min(chunking.slots, chunking.chunks.size());
  return chunking;
}

std::size_t ChunkPlan::slot_bytes_for(ItemSlice items) const {
  Scratch scratch;
  std::size_t bytes = 0;
  for (const Need& need : needs) {
    if (!need.stays) bytes += round_up(Mapping(regions_, *need.region, items, scratch).bytes(), Mapping::alignment);
  }
  return bytes;
}

bool ChunkPlan::add_chunks(ItemSlice items, Chunking& chunking, std::size_t& bytes_allowed) const {
  if (const std::size_t bytes = slot_bytes_for(items); bytes <= chunking.slot_bytes) {
    chunking.chunks.push_back(items);
    return !__builtin_sub_overflow(bytes_allowed, bytes, &bytes_allowed);
  }
  const std::int64_t half = items.size() / 2;
  const std::int64_t middle = items.begin + round_down(half, regions_.call.extents.cut_multiple(half));
  return half != 0 && add_chunks({items.begin, middle}, chunking, bytes_allowed) &&
         add_chunks({middle, items.end}, chunking, bytes_allowed);
}

}  // namespace lambent::detail
