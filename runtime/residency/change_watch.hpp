// Tells whether some host memory is still as it was, with no look at its bytes.
#pragma once

#include "residency/table.hpp"

namespace lambent::detail {

class ChangeWatch final : public Entry {
 public:
  struct Piece {
    HostRange range;
    std::uintptr_t earliest_start;  // of the object that it lies in
  };

  // They are in order, and apart.
  explicit ChangeWatch(std::vector<Piece> pieces)
      : Entry({pieces.front().range.begin, pieces.back().range.end}, "", Kind::change_watch),
        pieces_(std::move(pieces)) {
    for (const Piece& piece : pieces_) bytes_ += piece.range.size();
  }

  // One that has left its table knows nothing either.
  bool has_seen_change = false;

  bool is_ahead_of_host() const override { return false; }
  bool may_share_object_with(std::uintptr_t address) const override {
    const auto next = first_ending_after(address);
    return next != pieces_.end() && next->earliest_start <= address;
  }
  void note_write() override { has_seen_change = true; }
  bool is_ready(HostRange, Use use) override {
    has_seen_change |= use != Use::read;
    return true;
  }
  void make_ready(HostRange, Use, const char*) override {}
  void hand_back(const char*) override { has_seen_change = true; }
  Remains forget(HostRange) override { return Remains::nothing; }
  // They are read several times faster than they are copied.
  std::size_t weight() const override { return has_seen_change ? 0 : bytes_ / 4; }

 private:
  std::vector<Piece>::const_iterator first_ending_after(std::uintptr_t address) const {
    return std::ranges::partition_point(pieces_, [&](const Piece& piece) { return piece.range.end <= address; });
  }
  bool has_bytes_in(HostRange some) const override {
    const auto next = first_ending_after(some.begin);
    return next != pieces_.end() && next->range.overlaps(some);
  }

  std::vector<Piece> pieces_;
  std::size_t bytes_ = 0;
};

}  // namespace lambent::detail
