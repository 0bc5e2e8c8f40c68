// An array that the thread has allocated while others were on a device, as a time step does for its scratch values. The
// runtime then knows its bounds, and that it has nothing worth a copy until something writes to it.
#pragma once

#include "residency/table.hpp"

namespace lambent::detail {

class NewArray final : public Entry {
 public:
  explicit NewArray(HostRange range) : Entry(range, "", Kind::new_array) {}

  // Leaves it out if no launch is likely to gain.
  static void note(Table& table, HostRange range);
  // Null unless this thread has one that holds it.
  static const NewArray* around(HostRange range);
  static const NewArray* starting_at(std::uintptr_t first) {
    const NewArray* found = around({first, first + 1});
    return found != nullptr && found->range.begin == first ? found : nullptr;
  }

  // Then its bytes are zeros, or may as well be.
  bool is_blank() const { return is_blank_; }

  bool is_ahead_of_host() const override { return false; }
  bool vouches_for(HostRange some) const override { return range.contains(some); }
  void note_write() override { is_blank_ = false; }
  bool is_ready(HostRange, Use use) override {
    is_blank_ &= use == Use::read;
    return true;
  }
  void make_ready(HostRange, Use, const char*) override {}
  void hand_back(const char*) override {}
  Remains forget(HostRange) override { return Remains::nothing; }
  std::size_t weight() const override { return 0; }

 private:
  bool is_blank_ = true;
};

}  // namespace lambent::detail
