// The result of a dry run, which serves again for as long as nothing that it read has changed.
#pragma once

#include "binding/arguments.hpp"
#include "binding/dry_run.hpp"
#include "residency/change_watch.hpp"

namespace lambent::detail {

class KeptDryRun {
 public:
  // `is_proved` says of each array whether the next launch will know that it exists before it asks this. Empty if a
  // change could go unseen.
  static std::optional<KeptDryRun> keep(std::shared_ptr<const DryRunResult> result, const Arguments& arguments,
                                        const std::vector<bool>& is_proved, bool serves_only_slots, bool may_watch);

  KeptDryRun(KeptDryRun&&) = default;
  KeptDryRun& operator=(KeptDryRun&&) = default;

  std::shared_ptr<const DryRunResult> result;

  // For a launch whose inputs are at the same addresses.
  bool is_current(const Arguments& arguments) const;
  // What it reached through one of that launch's arrays, which may be another than it had.
  HostRange reached_in(const BoundArray& array) const;
  bool reads(HostRange range) const;
  // Before it is replaced.
  void stop_watching();

 private:
  struct Input {
    HostRange range;
  };
  struct Snapshot {
    std::size_t array;
    HostRange range;
    std::vector<std::byte> bytes;
  };

  KeptDryRun() = default;

  std::vector<std::uintptr_t> firsts_;  // by mark
  std::vector<Input> inputs_;           // in order
  std::vector<Snapshot> snapshots_;
  std::optional<std::weak_ptr<ChangeWatch>> watch_;
};

}  // namespace lambent::detail
