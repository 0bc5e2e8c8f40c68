// What a thread has lately worked out for launches, by all that it follows from.
#pragma once

#include <boost/container_hash/hash.hpp>

#include <algorithm>
#include <cstdint>
#include <list>
#include <span>
#include <unordered_map>
#include <vector>

namespace lambent::detail {

template <class Result>
class Recent {
 public:
  using Key = std::span<const std::uint64_t>;

  // It stays valid until the next `add`.
  Result* find(Key key) {
    const auto found = places_.find(key);
    if (found == places_.end()) return nullptr;
    items_.splice(items_.begin(), items_, found->second);
    return &found->second->result;
  }

  // In place of any that has the same key.
  Result& add(Key key, Result result) {
    if (Result* known = find(key)) return *known = std::move(result);
    if (items_.size() == most_items) {
      places_.erase(items_.back().key);
      items_.pop_back();
    }
    Item& item = items_.emplace_front(Item{{key.begin(), key.end()}, std::move(result)});
    places_.emplace(item.key, items_.begin());
    return item.result;
  }

 private:
  // More than the launches of most programs' time steps.
  static constexpr std::size_t most_items = 512;

  struct Item {
    std::vector<std::uint64_t> key;
    Result result;
  };
  struct ByWords {
    std::size_t operator()(Key key) const { return boost::hash_range(key.begin(), key.end()); }
    bool operator()(Key left, Key right) const { return std::ranges::equal(left, right); }
  };

  std::list<Item> items_;  // the last used first
  std::unordered_map<Key, typename std::list<Item>::iterator, ByWords, ByWords> places_;
};

}  // namespace lambent::detail
