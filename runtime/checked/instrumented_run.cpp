#include "checked/instrumented_run.hpp"

#include "backends/host/fibers.hpp"
#include "checked/history.hpp"
#include "checked/messages.hpp"
#include "queue/host_memory.hpp"
#include "support/arithmetic.hpp"
#include "support/failure.hpp"
#include "support/host_range.hpp"

#include <lambent/detail/builtins.hpp>
#include <lambent/item.hpp>

namespace lambent::detail {
namespace {

class InstrumentedRun {
 public:
  InstrumentedRun(const KernelCall& call, const Device& device)
      : call_(call),
        device_(device),
        descriptor_(*call.request.descriptor),
        plan_(*descriptor_.checks),
        slots_(call.slots()),
        locals_(plan_.instrumented_local_bytes + (call.groups != nullptr ? call.groups->dynamic_local_bytes : 0) + 1),
        history_(plan_.sites, call.groups != nullptr ? std::optional(call.groups->size.items) : std::nullopt),
        stack_tops_(call.groups != nullptr ? call.groups->size.items : 1) {}

  static inline constinit thread_local InstrumentedRun* current = nullptr;

  void run() {
    current = this;
    try {
      call_.groups != nullptr ? run_groups() : run_range();
    } catch (const Faulted&) {  // NOLINT(bugprone-empty-catch): the record has it
    }
  }

  void access(const void* address, std::uint64_t bytes, std::uint32_t site, std::int64_t position, bool changes) {
    const std::uint32_t flags = plan_.sites[site - 1].flags;
    if (call_.instrumentation == Instrumentation::barriers ||
        (call_.instrumentation == Instrumentation::written_arrays && (flags & site_is_read_only) != 0))
      return;
    const auto first = reinterpret_cast<std::uintptr_t>(address);
    if (first > frame_address() && first < stack_tops_[history_.position()]) return;  // the item's own
    const bool is_local = first - reinterpret_cast<std::uintptr_t>(locals_.data()) < locals_.size();
    const MemoryAccess made{first, bytes, site, is_local, changes};
    if (is_local && (flags & site_reads) != 0 && (flags & site_only_copies) == 0 && history_.is_unset(made)) {
      fail<kernel_error>("item {} failed on {} at {}: {}, which is local memory that no item of its group has set yet",
                         running_item(), device_.id, place_of(site), describe_access(descriptor_, site, position));
    }
    if (const std::optional<Touch> earlier = history_.record(made)) report_race(site, position, *earlier);
  }

  // `barrier` is 0 at the item's end.
  void end_turn(std::uint32_t barrier) {
    if (history_.position() == 0) first_barrier_ = barrier;
    if (barrier == first_barrier_) return;
    const auto reached = [&](std::uint32_t site) { return site != 0 ? "the barrier at " + place_of(site) : "its end"; };
    fail<kernel_error>(
        "only part of a group reached a barrier on {}: item {} reached {}, and item {} reached {}; every item of a "
        "group must reach the same barriers and group operations",
        device_.id, item_text(group_, 0), reached(first_barrier_), running_item(), reached(barrier));
  }

  History& history() { return history_; }

 private:
  struct Faulted {};

  [[gnu::noinline]] static std::uintptr_t frame_address() {
    return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  }

  void run_item(const std::int64_t* ids, bool starts_group) {
    if (starts_group) ++group_, history_.start_group();
    history_.start_turn();
    stack_tops_[history_.position()] = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    plan_.instrumented(slots_.data(), ids, locals_.data());
    if (static_cast<const fault_record*>(call_.fault.memory)->site != 0) throw Faulted();
    end_turn(0);
  }

  std::int64_t first_item() const { return call_.extents.items_in({0, call_.items().begin}); }

  void run_range() {
    const std::int64_t end = call_.extents.items_in({0, call_.items().end});
    for (std::int64_t item = first_item(); item < end; ++item) run_item(call_.extents.unravel(item).data(), true);
  }

  void run_groups() {
    const auto run_at = [](const void*, const item_place& place) {
      const std::size_t dimensions = current->call_.extents.dimensions;
      std::int64_t ids[6];
      std::copy_n(place.local_id, dimensions, std::copy_n(place.group_id, dimensions, ids));
      current->run_item(ids, std::all_of(place.local_id, place.local_id + dimensions, std::logical_not()));
    };
    std::array<std::int64_t, 3> index{};
    run_groups_on_fibers(*call_.groups, run_at, nullptr, index);
  }

  [[noreturn]] void report_race(std::uint32_t site, std::int64_t position, Touch earlier) const {
    const auto [group, member] = history_.item_of(earlier);
    const auto other_site = static_cast<std::uint32_t>(earlier.site);
    fail<kernel_error>("two items race on {}: item {} {} at {}, and item {} {} there at {}; {}", device_.id,
                       running_item(), describe_access(descriptor_, site, position), place_of(site),
                       item_text(group, member), descriptor_.faults[other_site - 1].what, place_of(other_site),
                       group == group_ ? "put a barrier between the two, or make both atomic"
                                       : "write to another array than is read, use two launches, or make both atomic");
  }

  std::string place_of(std::uint32_t site) const {
    return fmt::format("{}:{}", descriptor_.faults[site - 1].file, descriptor_.faults[site - 1].line);
  }

  std::string item_text(std::int64_t group, std::int64_t position) const {
    const GroupLayout* groups = call_.groups;
    std::array<std::int64_t, 3> index =
        (groups != nullptr ? groups->count : call_.extents).unravel(first_item() + group);
    for (std::size_t dimension = 0; groups != nullptr && dimension < index.size(); ++dimension) {
      index[dimension] = index[dimension] * groups->size.sizes[dimension] + groups->size.unravel(position)[dimension];
    }
    return index_text({index.data(), call_.extents.dimensions});
  }
  std::string running_item() const { return item_text(group_, history_.position()); }

  const KernelCall& call_;
  const Device& device_;
  const kernel_descriptor& descriptor_;
  const check_plan& plan_;
  ScratchVector<std::uint64_t> slots_;
  HostMemory locals_;
  History history_;
  std::vector<std::uintptr_t> stack_tops_;  // by position
  std::int64_t group_ = -1;
  std::uint32_t first_barrier_ = 0;  // that the group's first item has reached in this round
};

}  // namespace

void run_instrumented(const KernelCall& call, const Device& device) { InstrumentedRun(call, device).run(); }

extern "C" {

void lambent_watch_access(const void* address, std::uint64_t bytes, std::uint32_t site, std::int64_t position,
                          std::uint32_t changes) {
  InstrumentedRun::current->access(address, bytes, site, position, changes != 0);
}

void lambent_watch_barrier(std::uint32_t site) {
  InstrumentedRun::current->end_turn(site);
  lambent_barrier();
  InstrumentedRun::current->history().start_turn();
}

void lambent_watch_renewal(const void* address, std::uint64_t bytes) {
  History& history = InstrumentedRun::current->history();
  if (history.position() == 0) history.forget(reinterpret_cast<std::uintptr_t>(address), bytes);
}

void lambent_watch_acquire() { InstrumentedRun::current->history().acquire(); }
void lambent_watch_release() { InstrumentedRun::current->history().release(); }
}

}  // namespace lambent::detail
