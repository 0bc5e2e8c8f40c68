// How fast each device of a queue has run each kernel, copies included, and so what share of a launch it gets.
#pragma once

#include <lambent/detail/descriptor.hpp>

#include <map>
#include <mutex>
#include <vector>

namespace lambent::detail {

class Speeds {
 public:
  // Fixed costs make the speeds depend on a launch's size too.
  using Key = std::pair<const kernel_descriptor*, int>;
  static Key key_of(const kernel_descriptor& descriptor, std::int64_t items);

  explicit Speeds(std::size_t devices) : devices_(devices) {}

  bool are_known(const Key& key);
  // They add up to 1. With `keep_all`, even a device that would add next to nothing has its share.
  std::vector<double> next_shares(const Key& key, const std::vector<bool>& able, bool keep_all);
  // In items a second; 0 for a device that took no part. A provisional figure is replaced by the next.
  void record(const Key& key, const std::vector<double>& speeds, bool is_provisional);

 private:
  struct Entry {
    std::vector<double> speeds;
    std::uint64_t launches = 0;
  };

  Entry& entry(const Key& key);

  std::size_t devices_;
  std::mutex mutex_;
  std::map<Key, Entry> entries_;
};

}  // namespace lambent::detail
