// What a GPU would gain on one host array. It lasts as long as the array could have stayed there, wherever its launches
// really run.
#pragma once

#include "residency/table.hpp"

namespace lambent::detail {

class Account final : public Entry {
 public:
  // `identity` is the same where the same code starts on an array of the same size.
  // `site` is so whatever the size.
  Account(Table& table, HostRange range, std::uint64_t identity, std::uint64_t site);

  static double expected_seconds_for(std::uint64_t identity);

  // Null if the array has none.
  static Account* find(const OwnTable& table, HostRange range);

  // Null if it is another kind of entry.
  static Account* from(Entry& entry) { return entry.kind == Kind::account ? static_cast<Account*>(&entry) : nullptr; }

  // The whole gain on the last array of its identity. Programs tend to do as they did.
  const double expected_seconds;
  // The last array of its site was freed before the host read it, so this one is not expected back either.
  const bool is_scratch;
  // By running on `cpu`, less what has been spent on moving to the GPU.
  double lost_seconds = 0;
  // Of the copies that would take it there, as of its last launch.
  double price_seconds = 0;
  // Since that.
  int idle_launches = 0;

  // For a launch on the array. A gain may be negative.
  void add(double gain, bool runs_on_cpu, bool writes);
  // Since the last launch. What the host has done with the array would have cost so much in copies.
  double seconds_of_host_uses() const;

  bool is_ahead_of_host() const override { return is_written_; }
  bool is_ready(HostRange some, Use use) override;
  void make_ready(HostRange, Use, const char*) override {}
  void ignore_reads() override { is_written_ = false; }
  void hand_back(const char*) override;
  Remains forget(HostRange freed) override;
  // It saves no copies itself, so it gives way soon.
  std::size_t weight() const override { return range.size() / 64; }

 private:
  Table& table_;
  const std::uint64_t identity_, site_;
  double gained_seconds_ = 0;
  double fetched_bytes_ = 0, outdated_bytes_ = 0;
  bool is_written_ = false, has_been_fetched_ = false;
};

}  // namespace lambent::detail
