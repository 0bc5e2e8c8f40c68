#include "memory/range_directory.hpp"

#include <algorithm>
#include <map>
#include <ranges>

namespace lambent::detail {

// From each address up to the next, which differs. Not Boost's interval_map, which gives wrong answers with libc++ 22.
struct RangeDirectory::Parts : std::map<std::uintptr_t, Copies> {
  auto within(HostRange range) const {
    return range.empty() ? std::ranges::subrange(end(), end())
                         : std::ranges::subrange(std::prev(upper_bound(range.begin)), lower_bound(range.end));
  }

  iterator split_at(std::uintptr_t address) {
    const auto next = upper_bound(address);
    return try_emplace(next, address, std::prev(next)->second);
  }
};

RangeDirectory::RangeDirectory(HostRange whole) : whole_(whole) {}
RangeDirectory::~RangeDirectory() = default;

void RangeDirectory::change_parts(HostRange range, auto&& change) {
  if (range.empty()) return;
  if (parts_ == nullptr) {
    auto parts = std::make_unique<Parts>();
    parts->emplace(whole_.begin, everywhere_);
    parts_ = std::move(parts);
  }
  const auto first = parts_->split_at(range.begin);
  const auto last = range.end < whole_.end ? parts_->split_at(range.end) : parts_->end();
  for (auto& [address, copies] : std::ranges::subrange(first, last)) copies = change(copies);
  for (auto part = first; part != parts_->end() && part->first <= range.end;) {
    const bool is_alike = part != parts_->begin() && std::prev(part)->second == part->second;
    part = is_alike ? parts_->erase(part) : std::next(part);
  }
  if (parts_->size() != 1) return;
  everywhere_ = parts_->begin()->second;
  parts_.reset();
}

bool RangeDirectory::is_current_in_parts(Copies copies, HostRange range) const {
  return std::ranges::all_of(parts_->within(range), [&](const auto& part) { return (part.second & copies) != 0; });
}

bool RangeDirectory::is_stale_in_parts(Copies copies, HostRange range) const {
  return std::ranges::all_of(parts_->within(range), [&](const auto& part) { return (part.second & copies) == 0; });
}

boost::container::small_vector<RangeDirectory::Part, 4> RangeDirectory::parts_of(HostRange range) const {
  boost::container::small_vector<Part, 4> found;
  if (parts_ != nullptr) {
    for (const auto& [address, copies] : parts_->within(range)) {
      if (!found.empty()) found.back().range.end = address;
      found.push_back({{std::max(address, range.begin), range.end}, copies});
    }
  } else if (!range.empty()) {
    found.push_back({range, everywhere_});
  }
  return found;
}

void RangeDirectory::refresh(Copies copy, HostRange range, const std::function<void(HostRange, Copies)>& fetch) {
  for (const auto& [part, sources] : parts_of(range)) {
    if ((sources & copy) != 0) continue;
    fetch(part, sources);
    note_current(copy, part);
  }
}

void RangeDirectory::note_written_in_parts(Copies copy, HostRange range) {
  change_parts(range, [&](Copies) { return copy; });
}

void RangeDirectory::note_current(Copies copy, HostRange range) {
  if (parts_ == nullptr && range.size() == whole_.size()) {
    everywhere_ |= copy;
  } else {
    change_parts(range, [&](Copies copies) { return copies | copy; });
  }
}

void RangeDirectory::forget(Copies copy, HostRange range) {
  if (parts_ == nullptr && range.size() == whole_.size()) {
    everywhere_ &= ~copy;
  } else if (!is_stale(copy, range)) {
    change_parts(range, [&](Copies copies) { return copies & ~copy; });
  }
}

}  // namespace lambent::detail
