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
  struct Plan {
    std::vector<double> shares;  // which add up to 1
    bool is_alone;               // on the fastest device
  };
  Plan next_plan(const Key& key, const std::vector<bool>& able);
  // In items a second; 0 for a device that took no part. A trial is of a few items, before a kernel's first launch.
  void record_trial(const Key& key, const std::vector<double>& speeds);
  void record(const Key& key, const Plan& plan, const std::vector<double>& speeds);

 private:
  struct Entry {
    std::vector<double> speeds;  // while they share
    // Of whole launches. Devices slow each other down, through the host's memory and cores, so sharing may not pay.
    double shared_speed = 0, alone_speed = 0;
    std::uint64_t launches = 0;
  };

  Entry& entry(const Key& key);

  std::size_t devices_;
  std::mutex mutex_;
  std::map<Key, Entry> entries_;
};

}  // namespace lambent::detail
