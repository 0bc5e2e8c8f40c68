#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>

namespace lambent::detail {

// Addresses as integers, since pointers into different objects are compared.
struct HostRange {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  std::size_t size() const { return end - begin; }
  bool empty() const { return end <= begin; }
  void* data() const { return reinterpret_cast<void*>(begin); }
  HostRange intersection(HostRange other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }
  HostRange hull(HostRange other) const {
    if (empty() || other.empty()) return other.empty() ? *this : other;
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
  bool contains(HostRange other) const { return begin <= other.begin && other.end <= end; }
  bool overlaps(HostRange other) const { return !intersection(other).empty(); }
};

inline HostRange range_at(const void* first, std::size_t bytes) {
  const auto begin = reinterpret_cast<std::uintptr_t>(first);
  return {begin, begin + bytes};
}

template <class T>
T load(const std::byte* place) {
  T value;
  std::memcpy(static_cast<void*>(&value), place, sizeof value);
  return value;
}

// The items of a sorted list whose `key` overlaps `range`.
template <class Items, class Key = decltype(&std::ranges::range_value_t<Items>::range)>
auto overlapping(Items& items, HostRange range, Key key = &std::ranges::range_value_t<Items>::range) {
  const auto first =
      std::ranges::partition_point(items, [&](const auto& item) { return std::invoke(key, item).end <= range.begin; });
  return std::span(first, std::find_if(first, items.end(),
                                       [&](const auto& item) { return std::invoke(key, item).begin >= range.end; }));
}

// Sorts items by their `range`, and joins those that overlap or are less than `gap` apart: join(kept, other) may carry
// more over than the range.
void merge_overlapping(auto& items, auto&& join, std::size_t gap = 0) {
  std::sort(items.begin(), items.end(),
            [](const auto& left, const auto& right) { return left.range.begin < right.range.begin; });
  std::size_t kept = 0;
  for (const auto& item : items) {
    if (kept != 0 && item.range.begin < items[kept - 1].range.end + gap) {
      items[kept - 1].range.end = std::max(items[kept - 1].range.end, item.range.end);
      join(items[kept - 1], item);
    } else {
      items[kept++] = item;
    }
  }
  items.resize(kept);
}

void merge_close(auto& items, std::size_t gap) {
  merge_overlapping(items, [](auto&, const auto&) {}, gap);
}

void merge_overlapping(auto& items) { merge_close(items, 0); }

}  // namespace lambent::detail
