// Gives a size to the arrays that have no sure one: those behind pointers, views that the kernel may leave, and what
// may dangle. A copy must begin and end at bytes that the kernel really reaches, since only those surely exist.
#pragma once

#include "binding/kept_dry_run.hpp"
#include "binding/pattern_reach.hpp"

namespace lambent::detail {

class Reach {
 public:
  struct Launch {
    const kernel_descriptor& descriptor;
    const void* body;
    const Extents& extents;
    ItemSlice items;
    const GroupLayout* groups;
    const Device& device;
    const BindingOptions& options;
    bool leaves_views;  // the patterns have shown that it reaches beyond one
  };

  // Sets the arrays' ranges, once they are located and the values are known. A device that works in the host's memory
  // may be left with estimates. For another, throws needs_host_memory if they cannot be known.
  Reach(const Launch& launch, Arguments& arguments, Scratch& scratch);

  // Null if that is not known.
  const std::vector<FoundSlot>* slots_of(const nested_path& path) const {
    return result_ != nullptr ? &result_->nested[path.mark] : nullptr;
  }

  // Once the nested arrays are bound too. Returns false if the dry run's result proves to be worthless, and leaves
  // estimates then.
  bool confirm();

 private:
  struct Doubt {
    std::size_t array;
    HostRange declared;  // with what the items surely reach
    HostRange estimate;
  };

  bool has_own_memory() const;
  bool strays(const BoundArray& array) const;
  bool has_found_slots() const;
  bool needs_only_one_item() const;
  bool wants_probe() const;
  bool estimates_hinder_proof() const;
  bool needs_only_slots() const { return doubts_.empty(); }
  void add_launch_to_key(std::uint64_t values);
  void ask_patterns();
  void settle(std::size_t number, const PatternReach& reach);
  bool bound_by_new_array(std::size_t number, HostRange declared);
  void compare_with_new_array(std::size_t number) const;
  bool wants_dry_run();
  bool reuse_dry_run();
  void make_dry_run();
  std::optional<DryRunResult> probe();
  std::optional<DryRunResult> run_on_host();
  void fetch_inputs() const;
  void take(const Doubt& doubt, HostRange reached);
  bool may_have_read_stale_bytes() const;
  void give_up();

  const Launch& launch_;
  const kernel_descriptor& descriptor_;
  Arguments& arguments_;
  Scratch& scratch_;
  ScratchVector<std::uint64_t> key_;
  ScratchVector<Doubt> doubts_;
  std::shared_ptr<const DryRunResult> result_;
  bool is_new_ = false;
  bool is_probed_ = false;
  bool counts_on_table_ = false;  // for an array, to exist wherever the items may reach
};

}  // namespace lambent::detail
