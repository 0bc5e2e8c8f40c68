// Who last touched each part of memory, while the items of a launch run one at a time.
#pragma once

#include <lambent/detail/checks.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

namespace lambent::detail {

// A turn is an item's run up to its next barrier, or to its end. Turns are numbered from 1, in the order in which they
// run: group by group, then barrier by barrier, then item by item. In a plain range, each item is a group.
struct Touch {
  std::uint64_t turn : 38 = 0;
  std::uint64_t releases : 6 = 0;  // that the turn had made by then
  std::uint64_t site : 20 = 0;
};

struct MemoryAccess {
  std::uintptr_t address;
  std::uint64_t bytes;
  std::uint32_t site;
  bool is_local;
  bool changes;
};

// It never reports an access that atomics order. It does not follow which acquire reads which release, so it may miss
// a race between two items that each synchronise with others.
class History {
 public:
  History(table<checked_site> sites, std::optional<std::int64_t> group_size)
      : sites_(sites), is_in_groups_(group_size), has_acquired_(group_size.value_or(1)) {}

  void start_group();
  void start_turn();
  void acquire() { has_acquired_[position_] = true; }
  void release();

  // Of the running item, in its group.
  std::int64_t position() const { return position_; }
  // The number of its group, and its position there.
  std::pair<std::int64_t, std::int64_t> item_of(Touch touch) const;

  // Whether the running group has written none of the bytes.
  bool is_unset(const MemoryAccess& access);
  // Returns an earlier access that this one races with.
  std::optional<Touch> record(const MemoryAccess& access);
  void forget(std::uintptr_t address, std::uint64_t bytes);

 private:
  // Of those that could still race, the earliest.
  struct Cell {
    Touch write;
    Touch read;
  };
  // Its cells are as large as all accesses so far allow.
  struct Page {
    std::uintptr_t number;
    int cell_bits;
    std::vector<Cell> cells;
  };

  void for_each_cell(std::uintptr_t address, std::uint64_t bytes, auto&& visit);
  Page& page_of(std::uintptr_t address, int cell_bits);
  bool has_flag(Touch touch, site_flags flag) const { return (sites_[touch.site - 1].flags & flag) != 0; }
  bool is_unordered(Touch earlier, bool is_local) const;

  table<checked_site> sites_;
  bool is_in_groups_;
  std::unordered_map<std::uintptr_t, Page> pages_;
  std::array<Page*, 61> recent_pages_{};

  std::uint64_t turn_ = 0;
  std::int64_t position_ = 0;
  std::uint64_t round_start_ = 1;  // the first turn since the group's last barrier
  std::uint64_t group_start_ = 1;
  std::vector<std::uint64_t> group_starts_;  // not for a plain range
  std::vector<std::uint8_t> releases_;       // by turn, up to the last that has any
  std::uint64_t released_up_to_ = 0;
  std::vector<bool> has_acquired_;  // by position
};

}  // namespace lambent::detail
