#include "checked/history.hpp"

#include <algorithm>
#include <bit>

namespace lambent::detail {
namespace {

constexpr int page_bits = 12;
constexpr int largest_cell_bits = 4;
// A turn with so many releases counts as released throughout.
constexpr std::uint8_t many_releases = 63;

}  // namespace

void History::start_group() {
  group_start_ = turn_ + 1;
  if (is_in_groups_) group_starts_.push_back(group_start_);
  has_acquired_.assign(has_acquired_.size(), false);
}

void History::start_turn() {
  position_ = ++turn_ == group_start_ || position_ + 1 == std::ssize(has_acquired_) ? 0 : position_ + 1;
  if (position_ != 0) return;
  round_start_ = turn_;
  // A barrier shares what any item has acquired.
  if (std::ranges::count(has_acquired_, true) != 0) has_acquired_.assign(has_acquired_.size(), true);
}

// It also publishes all that the group did before its last barrier.
void History::release() {
  releases_.resize(turn_ + 1);
  std::fill(releases_.begin() + std::max(group_start_, released_up_to_), releases_.begin() + round_start_,
            many_releases);
  released_up_to_ = round_start_;
  releases_[turn_] = std::min<std::uint8_t>(releases_[turn_] + 1, many_releases);
}

std::pair<std::int64_t, std::int64_t> History::item_of(Touch touch) const {
  if (!is_in_groups_) return {touch.turn - 1, 0};
  const auto start = std::ranges::upper_bound(group_starts_, std::uint64_t{touch.turn}) - 1;
  return {start - group_starts_.begin(), (touch.turn - *start) % has_acquired_.size()};
}

History::Page& History::page_of(std::uintptr_t address, int cell_bits) {
  const std::uintptr_t number = address >> page_bits;
  Page*& page = recent_pages_[number % recent_pages_.size()];
  if (page == nullptr || page->number != number)
    page = &pages_.try_emplace(number, Page{number, page_bits, {{}}}).first->second;
  if (cell_bits < page->cell_bits) {
    std::vector<Cell> finer(std::size_t{1} << (page_bits - cell_bits));
    for (std::size_t cell = 0; cell < finer.size(); ++cell)
      finer[cell] = page->cells[cell >> (page->cell_bits - cell_bits)];
    *page = {number, cell_bits, std::move(finer)};
  }
  return *page;
}

void History::for_each_cell(std::uintptr_t address, std::uint64_t bytes, auto&& visit) {
  const int cell_bits = std::min(std::countr_zero(address | bytes), largest_cell_bits);
  for (const std::uintptr_t end = address + bytes; address < end;) {
    Page& page = page_of(address, cell_bits);
    visit(page.cells[address % (1U << page_bits) >> page.cell_bits]);
    address += 1U << page.cell_bits;
  }
}

bool History::is_unordered(Touch earlier, bool is_local) const {
  if (earlier.turn == 0 || earlier.turn == turn_) return false;
  if (earlier.turn < group_start_ ? is_local : earlier.turn < round_start_) return false;
  const std::uint8_t releases = earlier.turn < releases_.size() ? releases_[earlier.turn] : 0;
  return !has_acquired_[position_] || (releases <= earlier.releases && releases != many_releases);
}

bool History::is_unset(const MemoryAccess& access) {
  bool is_set = access.bytes == 0;
  for_each_cell(access.address, access.bytes, [&](const Cell& cell) { is_set |= cell.write.turn >= group_start_; });
  return !is_set;
}

std::optional<Touch> History::record(const MemoryAccess& access) {
  const Touch now{turn_, std::uint64_t{turn_ < releases_.size() ? releases_[turn_] : 0U}, access.site};
  const bool writes = has_flag(now, site_writes), is_atomic = has_flag(now, site_is_atomic);
  std::optional<Touch> race;
  for_each_cell(access.address, access.bytes, [&](Cell& cell) {
    const auto races_with = [&](Touch earlier) {
      return is_unordered(earlier, access.is_local) && !(is_atomic && has_flag(earlier, site_is_atomic));
    };
    if ((writes ? access.changes : cell.write.turn != 0 && !has_flag(cell.write, site_sets_flag)) &&
        races_with(cell.write))
      race = cell.write;
    if (writes && !has_flag(now, site_sets_flag) && races_with(cell.read)) race = cell.read;

    // A plain access races with more than an atomic one does, and another item's with more than this item's own.
    Touch& kept = writes ? cell.write : cell.read;
    const bool is_live = kept.turn == turn_ || is_unordered(kept, access.is_local);
    const bool was_atomic = is_live && has_flag(kept, site_is_atomic);
    if (!is_live || (is_atomic == was_atomic ? kept.turn == turn_ : was_atomic)) kept = now;
  });
  return race;
}

void History::forget(std::uintptr_t address, std::uint64_t bytes) {
  for_each_cell(address, bytes, [](Cell& cell) { cell = {}; });
}

}  // namespace lambent::detail
