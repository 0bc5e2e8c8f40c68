// The scan across a work-group on which lambent::item builds its group operations.
#pragma once

#include <lambent/detail/builtins.hpp>
#include <lambent/sub_group.hpp>

namespace lambent::detail {

// Local memory for one T from each sub-group. The barrier lets the group operation before finish with it.
template <class T>
T* claim_exchange() {
  static_assert(alignof(T) <= local_alignment, "a group operation takes values aligned to 128 bytes at most");
  lambent_barrier();
  return static_cast<T*>(lambent_exchange(sizeof(T)));
}

// Each sub-group scans its own items and leaves its total in a slot. The slots are then scanned in runs: all in one by
// the first sub-group where that is wide enough, and otherwise a run by each of a few items.
template <class T>
class group_scan {
 public:
  group_scan(const sub_group& lanes, T x, auto& op)
      : lanes_(lanes),
        own_(lanes.inclusive_scan(x, op)),
        slots_(claim_exchange<T>()),
        count_((lanes.group_size_ + lanes.size() - 1) / lanes.size()),
        run_(lanes.size() >= widest_run ? widest_run : (count_ + widest_run - 1) / widest_run) {
    if (lanes.lane() == lanes.items() - 1) slots_[lanes.id()] = own_;
    lambent_barrier();
    if (lanes.size() >= widest_run)
      scan_with_lanes(op);
    else
      scan_in_runs(op);
    lambent_barrier();
  }

  T total(auto& op) const { return through(count_ - 1, op); }
  T inclusive(auto& op) const { return lanes_.id() == 0 ? own_ : T(op(through(lanes_.id() - 1, op), own_)); }
  T exclusive(T init, auto& op) const {
    const T earlier = lanes_.shuffle(own_, lanes_.lane() > 0 ? lanes_.lane() - 1 : 0);
    if (lanes_.id() > 0) init = op(init, through(lanes_.id() - 1, op));
    return lanes_.lane() > 0 ? T(op(init, earlier)) : init;
  }

 private:
  // A device whose sub-groups have this many lanes has at most this many in a group.
  static constexpr int widest_run = 32;

  void scan_with_lanes(auto& op) {
    if (lanes_.id() != 0 || count_ == 1) return;
    const int lane = lanes_.lane();
    T x = slots_[lane < count_ ? lane : 0];
    for (int distance = 1; distance < count_; distance *= 2) {
      T earlier = lanes_.shuffle(x, lane >= distance ? lane - distance : 0);
      if (lane >= distance && lane < count_) x = op(earlier, x);
    }
    lanes_.barrier();
    if (lane < count_) slots_[lane] = x;
  }

  // Afterwards the last slot of each whole run covers all before it, and the others cover their own run.
  void scan_in_runs(auto& op) {
    const int first = int(lanes_.position_) * run_;
    for (int slot = first + 1; slot < first + run_ && slot < count_; ++slot)
      slots_[slot] = op(slots_[slot - 1], slots_[slot]);
    lambent_barrier();
    if (lanes_.position_ != 0) return;
    for (int last = 2 * run_ - 1; last < count_; last += run_) slots_[last] = op(slots_[last - run_], slots_[last]);
  }

  // All the items up to the end of this sub-group.
  T through(int slot, auto& op) const {
    if (lanes_.size() >= widest_run) return slots_[slot];
    const int first = slot - slot % run_;
    return first == 0 || slot == first + run_ - 1 ? slots_[slot] : T(op(slots_[first - 1], slots_[slot]));
  }

  sub_group lanes_;
  T own_;
  T* slots_;
  int count_;
  int run_;
};

}  // namespace lambent::detail
