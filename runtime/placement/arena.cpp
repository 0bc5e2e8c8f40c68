#include "placement/arena.hpp"

#include "backends/unloading.hpp"
#include "residency/private_memory.hpp"
#include "support/failure.hpp"
#include "support/parallel_copy.hpp"
#include "transfer/selection.hpp"
#include "transfer/store_changes.hpp"

namespace lambent::detail {
namespace {

// Each takes a copy of its own at every launch.
constexpr std::size_t most_passing_pieces = 16;
constexpr std::size_t bytes_worth_threads = std::size_t{512} << 10;
constexpr const char* packed_anew = "a launch packs it with other containers";

HostRange staying_hull(const ArenaLayout& layout) {
  HostRange hull;
  for (const ArenaLayout::Piece& piece : layout.pieces) {
    if (piece.is_on_heap) hull = hull.hull(piece.range);
  }
  return hull;
}

// Those of unknown origin may stay too, if the checks see every use of them.
void find_private_pieces(ArenaLayout& layout) {
  std::size_t bytes = 0;
  for (const ArenaLayout::Piece& piece : layout.pieces) bytes += piece.range.size();
  PrivateMemory memory;
  for (ArenaLayout::Piece& piece : layout.pieces) {
    if (piece.is_on_heap || bytes < smallest_resident_bytes) continue;
    const std::optional<std::uintptr_t> start = memory.find_mapping(piece.range);
    piece.is_on_heap = start.has_value();
    piece.earliest_start = start.value_or(piece.earliest_start);
  }
}

// Containers that follow each other usually lie so too, which saves most searches.
template <class Item>
Item* find_around(std::vector<Item>& items, HostRange range, Item*& last) {
  if (last != nullptr && last + 1 != items.data() + items.size() && last[1].range.contains(range)) return ++last;
  const std::span<Item> found = overlapping(items, range);
  return last = !found.empty() && found[0].range.contains(range) ? found.data() : nullptr;
}

}  // namespace

// The pointers in the image do not change, so the host's stay as they are.
class Arena::Unpacker final : public Selection {
 public:
  explicit Unpacker(const Arena& arena) : arena_(arena) {}

  void deliver(HostRange part, const std::byte* arrived) const override {
    const HostRange offsets{part.begin - arena_.places_.begin, part.end - arena_.places_.begin};
    for (const Piece& piece : overlapping(arena_.layout_.pieces, offsets, &Piece::offsets)) {
      if (!piece.is_written) continue;
      const HostRange common = piece.offsets().intersection(offsets);
      const std::uintptr_t first = piece.range.begin + (common.begin - piece.offset);
      std::byte* before = arena_.image_->data() + common.begin;
      const std::byte* after = arrived + (common.begin - offsets.begin);
      if (piece.is_alive) store_changes({first, first + common.size()}, before, after, /*in_words=*/false);
      std::memcpy(before, after, common.size());
    }
  }

 private:
  const Arena& arena_;
};

std::shared_ptr<Arena> Arena::prepare_for(const HostRegions& regions, Queue& queue, ResidentArrays& resident,
                                          bool may_stay) {
  const char* name = regions.arguments.nested.front().path->name;
  std::shared_ptr<Arena> arena;
  if (may_stay && resident.table) {
    for (const std::shared_ptr<Entry>& entry : std::vector(resident.table->entries())) {
      arena = entry->has_data() ? std::dynamic_pointer_cast<Arena>(entry) : nullptr;
      if (arena != nullptr && arena->is_on(*queue.accelerator) && arena->adapt_to(regions, resident)) break;
      arena = nullptr;
    }
  }

  if (arena == nullptr) {
    ArenaLayout layout(regions);
    if (may_stay && resident.obstacle() == nullptr) find_private_pieces(layout);
    std::size_t bytes = 0, passing = 0;
    for (const Piece& piece : layout.pieces) piece.is_on_heap ? bytes += piece.range.size() : ++passing;
    const bool stays = may_stay && bytes >= smallest_resident_bytes && passing <= most_passing_pieces &&
                       resident.obstacle() == nullptr;
    if (resident.table) {
      std::vector<std::shared_ptr<Entry>> in_the_way;
      std::ranges::copy_if(resident.table->entries(), std::back_inserter(in_the_way), [&](const auto& entry) {
        return entry->has_data() &&
               std::ranges::any_of(overlapping(layout.pieces, entry->range),
                                   [&](const Piece& piece) { return entry->overlaps(piece.range); });
      });
      for (const std::shared_ptr<Entry>& entry : in_the_way) {
        if (const auto* earlier = dynamic_cast<Arena*>(entry.get()); earlier != nullptr && stays)
          layout.join(earlier->layout_);
        resident.table->release_if([&](Entry& each) { return &each == entry.get(); }, packed_anew);
      }
    }
    for (Piece& piece : layout.pieces) piece.is_on_heap &= stays;
    layout.assign_offsets();
    auto image = std::make_unique<HostMemory>(layout.bytes);
    arena = std::make_shared<Arena>(std::move(layout), std::move(image), name, queue);
    if (stays) resident.table.open().add(arena);
    resident.use(arena);
  }

  arena->send(arena->places_, {name, "it is packed with the kernel's other nested containers"});
  HostRange written;
  ArenaLayout::for_each_need(regions, [&](const Piece& need) {
    if (need.is_written) written = written.hull(need.range);
  });
  if (!written.empty()) resident.will_write(*arena, written, Stores::any);
  return arena;
}

Arena::Arena(ArenaLayout layout, std::unique_ptr<HostMemory> image, const char* name, Queue& queue)
    : DeviceCopy(staying_hull(layout), name, range_at(image->data(), image->size()), queue),
      layout_(std::move(layout)),
      image_(std::move(image)) {
  for (Piece& piece : layout_.pieces) {
    if (piece.is_on_heap) {
      ++staying_pieces_;
    } else {
      passing_.push_back(&piece);
    }
  }
}

Arena::~Arena() {
  if (!drivers_unloading()) ignoring_errors([&] { wait_for_uploads(); });
}

bool Arena::adapt_to(const HostRegions& regions, ResidentArrays& resident) {
  bool fits = true;
  std::vector<std::pair<Piece*, bool>> revived;  // and whether it may still stay
  std::vector<Piece*> newly_written;
  Piece* piece = nullptr;
  ArenaLayout::for_each_need(regions, [&](const Piece& need) {
    fits = fits && find_around(layout_.pieces, need.range, piece) != nullptr &&
           (piece->range.begin - piece->offset) % need.alignment == 0 &&
           (piece->is_alive || (need.range.contains(piece->range) && revived.size() < most_passing_pieces));
    if (fits && !piece->is_alive) revived.emplace_back(piece, need.is_on_heap);
    if (fits && need.is_written && !piece->is_written) newly_written.push_back(piece);
  });
  for (const Region& region : regions.all) {
    fits = fits &&
           (!region.is_packed || region.range.empty() || find_around(layout_.stretches, region.range, piece = nullptr));
  }
  ArenaLayout::Slot* slot = nullptr;
  const auto find_slot = [&](const NestedArray& array) {
    return find_around(layout_.slots, ArenaLayout::slot_of(array).range, slot);
  };
  if (!fits || !std::ranges::all_of(regions.arguments.nested, find_slot)) return false;

  for (const auto& [dead, is_on_heap] : revived) resident.release(dead->range, packed_anew, this);
  resident.use(std::static_pointer_cast<DeviceCopy>(shared_from_this()));
  for (const auto& [dead, is_on_heap] : revived) {
    if (dead->is_alive) continue;
    wait_for_uploads();
    directory_.note_written(on_host, places_of(*dead));
    dead->is_alive = true;
    // The object there now may be of another type.
    for (ArenaLayout::Slot& old : overlapping(layout_.slots, dead->range)) old.first_element = 0;
    dead->is_on_heap &= is_on_heap;
    if (dead->is_on_heap) {
      ++staying_pieces_;
    } else {
      passing_.push_back(dead);
    }
  }
  for (const NestedArray& array : regions.arguments.nested) {
    if (find_slot(array)->first_element == array.range.begin && slot->pointer == array.first) continue;
    if (!is_ready(slot->range, Use::write)) make_ready(slot->range, Use::write, packed_anew);
    *slot = ArenaLayout::slot_of(array);
  }
  for (Piece* written : newly_written) written->is_written = true;
  return true;
}

void Arena::copy_out() {
  HostRange written;
  for (const Piece* piece : passing_) {
    if (piece->is_written) written = written.hull(places_of(*piece));
  }
  if (!written.empty()) fetch(written, "it is packed with the containers that the kernel writes");
}

void Arena::end_launch() {
  for (Piece* piece : std::exchange(passing_, {})) piece->is_alive = false;
}

bool Arena::holds(HostRange some) const {
  return std::ranges::any_of(overlapping(layout_.pieces, some), [&](const Piece& piece) {
    return piece.is_alive && piece.is_on_heap && piece.range.contains(some);
  });
}

bool Arena::may_share_object_with(std::uintptr_t address) const {
  const auto later = std::ranges::subrange(
      std::ranges::partition_point(layout_.pieces, [&](const Piece& piece) { return piece.range.end <= address; }),
      layout_.pieces.end());
  const auto next = std::ranges::find_if(later, &Piece::is_alive);
  return next != later.end() && next->earliest_start <= address;
}

bool Arena::has_bytes_in(HostRange some) const {
  return std::ranges::any_of(overlapping(layout_.pieces, some), &Piece::is_alive);
}

HostRange Arena::places_of(HostRange some) const {
  const auto ends = std::ranges::equal_range(
      layout_.pieces, some, [](HostRange left, HostRange right) { return left.end <= right.begin; }, &Piece::range);
  if (ends.empty()) return {places_.begin, places_.begin};
  const auto place_in = [&](const Piece& piece, std::uintptr_t address) {
    return places_of(piece).begin + (std::clamp(address, piece.range.begin, piece.range.end) - piece.range.begin);
  };
  return {place_in(ends.front(), some.begin), place_in(ends.back(), some.end)};
}

void Arena::prepare(HostRange some, Use use, CopyReason reason) {
  for (Piece& piece : overlapping(layout_.pieces, some)) piece.is_written |= use != Use::read;
  send(places_of(some), reason);
}

bool Arena::is_ready(HostRange some, Use use) {
  return (use == Use::read && std::ranges::none_of(overlapping(layout_.pieces, some), &Piece::is_written)) ||
         DeviceCopy::is_ready(some, use);
}

// Other pieces lie between those that are overwritten.
void Arena::make_ready(HostRange some, Use use, const char* cause) {
  DeviceCopy::make_ready(some, use == Use::overwrite ? Use::write : use, cause);
}

Entry::Remains Arena::forget(HostRange freed) {
  for (Piece& piece : overlapping(layout_.pieces, freed)) {
    if (!piece.is_alive) continue;
    if (!freed.contains(piece.range)) return Remains::unknown;
    piece.is_alive = false;
    --staying_pieces_;
  }
  return staying_pieces_ == 0 ? Remains::nothing : Remains::the_rest;
}

void Arena::send(HostRange places, CopyReason reason) {
  directory_.refresh(on_device, places, [&](HostRange part, Copies) {
    const std::size_t first = part.begin - places_.begin;
    const auto pack_some = [&](std::size_t offset, std::size_t length) {
      pack({first + offset, first + offset + length});
    };
    part.size() >= bytes_worth_threads ? for_bytes_in_parallel(part.size(), pack_some) : pack_some(0, part.size());
    upload({part, at(part.begin), reason});
  });
}

void Arena::pack(HostRange offsets) {
  for (const Piece& piece : overlapping(layout_.pieces, offsets, &Piece::offsets)) {
    if (!piece.is_alive) continue;
    const HostRange common = piece.offsets().intersection(offsets);
    const std::uintptr_t first = piece.range.begin + (common.begin - piece.offset);
    const HostRange source{first, first + common.size()};
    std::byte* to = image_->data() + common.begin;
    std::memcpy(to, source.data(), source.size());
    for (const ArenaLayout::Slot& slot : overlapping(layout_.slots, source)) {
      if (slot.first_element == 0 || !piece.range.contains(slot.range)) continue;
      std::uintptr_t pointers[5];
      std::memcpy(pointers, slot.range.data(), slot.range.size());
      const std::uintptr_t shift = layout_.offset_of(slot.first_element) - slot.first_element;
      for (std::size_t word = 0; word < slot.range.size() / sizeof(void*); ++word)
        pointers[word] += (slot.pointers >> word & 1) * shift;
      const HostRange part = slot.range.intersection(source);
      std::memcpy(to + (part.begin - first), reinterpret_cast<std::byte*>(pointers) + (part.begin - slot.range.begin),
                  part.size());
    }
  }
}

void Arena::fetch_part(HostRange places, Copies, CopyReason reason) {
  download({places, at(places.begin), reason, std::make_shared<Unpacker>(*this)});
  directory_.note_current(on_host, places);
}

}  // namespace lambent::detail
