// What a thread has lately worked out for launches, by all that it follows from.
#pragma once

#include <algorithm>
#include <cstdint>
#include <list>
#include <span>
#include <vector>

namespace lambent::detail {

template <class Result>
class Recent {
 public:
  using Key = std::span<const std::uint64_t>;

  // It stays valid until the next `add`.
  Result* find(Key key) {
    const auto found =
        std::ranges::find_if(items_, [&](const Item& item) { return std::ranges::equal(item.key, key); });
    if (found == items_.end()) return nullptr;
    items_.splice(items_.begin(), items_, found);
    return &found->result;
  }

  // In place of any that has the same key.
  Result& add(Key key, Result result) {
    if (Result* known = find(key)) return *known = std::move(result);
    if (items_.size() == most_items) items_.pop_back();
    return items_.emplace_front(Item{{key.begin(), key.end()}, std::move(result)}).result;
  }

 private:
  // More than the kernels of most programs' time steps.
  static constexpr std::size_t most_items = 512;

  struct Item {
    std::vector<std::uint64_t> key;
    Result result;
  };

  std::list<Item> items_;  // the last used first
};

}  // namespace lambent::detail
