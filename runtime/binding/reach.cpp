#include "binding/reach.hpp"

#include "addresses/footprint.hpp"
#include "binding/pattern_checks.hpp"
#include "binding/probe.hpp"
#include "binding/recent.hpp"
#include "observe/log.hpp"
#include "residency/host_code.hpp"
#include "residency/new_array.hpp"
#include "residency/private_memory.hpp"
#include "support/failure.hpp"

#include <lambent/detail/needs_host_memory.hpp>

#include <bit>

namespace lambent::detail {
namespace {

constexpr HostRange all_memory{1, std::uintptr_t{1} << 63};
// For each item. Beside so many, a dry run costs little.
constexpr std::int64_t many_operations = 512;

struct Memory {
  // Null once the thread's variables are gone, since a destructor may still launch.
  static Memory* own() {
    static constinit thread_local bool is_gone = false;
    if (is_gone) return nullptr;
    static thread_local struct Holder {
      ~Holder() { is_gone = true; }
      Memory memory;
    } holder;
    return &holder.memory;
  }

  Recent<std::vector<PatternReach>> patterns;
  Recent<KeptDryRun> dry_runs;
  Recent<std::uint64_t> misses;   // for each kernel, since a dry run last served twice
  Recent<bool> spans_new_arrays;  // for a kernel's pointer, once a dry run has shown it: see new_array_of
};

// Another library may be loaded at the address of a descriptor.
std::uint64_t identity_of(const dry_run_plan& plan) {
  static std::atomic<std::uint64_t> last = 0;
  const std::atomic_ref identity(*plan.identity);
  std::uint64_t known = identity.load(std::memory_order_relaxed);
  if (known == 0) identity.compare_exchange_strong(known, ++last, std::memory_order_relaxed);
  return identity.load(std::memory_order_relaxed);
}

// A result that never serves twice costs about as much as it can gain, so it is sought ever more seldom.
bool is_worth_another_try(const dry_run_plan& plan) {
  Memory* memory = Memory::own();
  if (memory == nullptr) return false;
  const std::uint64_t kernel[] = {identity_of(plan)};
  std::uint64_t* misses = memory->misses.find(kernel);
  return std::has_single_bit(++(misses != nullptr ? *misses : memory->misses.add(kernel, 0)));
}

bool covers(HostRange range, HostRange other) { return other.empty() || (!range.empty() && range.contains(other)); }

bool leads_to_no_slots(const BoundArray& array) { return (array.access & access_leads_to_no_slots) != 0; }

bool is_known_to_exist(HostRange range) {
  return find_own_entry(range, [&](Entry& entry) { return entry.vouches_for(range); }) != nullptr;
}

// The one that the pointer points to the start of. It may instead be the end of another array, or one of them less an
// offset, and the kernel may use little of it. So it serves as bounds only after a dry run has shown otherwise.
HostRange new_array_of(const BoundArray& array) {
  const NewArray* found = array.path->kind == array_kind::pointer ? NewArray::starting_at(array.first) : nullptr;
  return found != nullptr ? found->range : HostRange{};
}

[[noreturn]] void refuse_null(const char* name) {
  fail<usage_error>("the kernel follows {}, which is a null pointer", name);
}

}  // namespace

Reach::Reach(const Launch& launch, Arguments& arguments, Scratch& scratch)
    : launch_(launch),
      descriptor_(launch.descriptor),
      arguments_(arguments),
      scratch_(scratch),
      key_(scratch.vector<std::uint64_t>(32)),
      doubts_(scratch.vector<Doubt>(0)) {
  if (launch.extents.items_in(launch.items) == 0) return;
  ask_patterns();
  if ((doubts_.empty() && !has_found_slots()) || reuse_dry_run()) return;
  arguments.awaits_probe = launch.options.is_for_choice && wants_probe();
  if (arguments.awaits_probe || !wants_dry_run()) return;
  make_dry_run();
  if (result_ == nullptr) give_up();
}

bool Reach::has_own_memory() const {
  return launch_.options.is_shared || launch_.device.backend == backend::cuda ||
         launch_.device.backend == backend::opencl;
}

// The checks stop an item that leaves a view.
bool Reach::strays(const BoundArray& array) const {
  return has_own_memory() && !descriptor_.is_checked() && (array.access & access_may_stray) != 0;
}

bool Reach::has_found_slots() const {
  return std::ranges::any_of(descriptor_.nested, [](const nested_path& path) { return path.mark != 0; });
}

bool Reach::needs_only_one_item() const {
  return !has_found_slots() && std::ranges::all_of(doubts_, [&](const Doubt& doubt) {
    return (arguments_.arrays[doubt.array].access & access_is_reached_alike) != 0;
  });
}

bool Reach::wants_probe() const {
  return !needs_only_one_item() && should_probe(*descriptor_.dry_run, arguments_.arrays);
}

void Reach::add_launch_to_key(std::uint64_t values) {
  key_.clear();
  key_.push_back(identity_of(*descriptor_.dry_run));
  key_.push_back(launch_.items.begin);
  key_.push_back(launch_.items.end);
  for (std::size_t dimension = 0; dimension < launch_.extents.dimensions; ++dimension) {
    key_.push_back(launch_.extents.sizes[dimension]);
    if (launch_.groups != nullptr) key_.push_back(launch_.groups->size.sizes[dimension]);
  }
  for (std::size_t value = 0; value < arguments_.values.size(); ++value) {
    if ((values >> std::min<std::size_t>(value, 63) & 1) != 0) key_.push_back(arguments_.values[value]);
  }
}

void Reach::ask_patterns() {
  Memory* memory = descriptor_.dry_run != nullptr ? Memory::own() : nullptr;
  if (memory != nullptr) add_launch_to_key(descriptor_.pattern_values);
  const std::vector<PatternReach>* reaches = memory != nullptr ? memory->patterns.find(key_) : nullptr;
  std::vector<PatternReach> fresh;
  if (reaches == nullptr) {
    fresh = find_pattern_reach(model_of(descriptor_, arguments_.values, launch_.extents, launch_.groups, launch_.items),
                               arguments_.arrays.size());
    reaches = memory != nullptr ? &memory->patterns.add(key_, std::move(fresh)) : &fresh;
  }
  for (std::size_t number = 0; number < reaches->size(); ++number) settle(number, (*reaches)[number]);
}

void Reach::settle(std::size_t number, const PatternReach& reach) {
  BoundArray& array = arguments_.arrays[number];
  const bool is_pointer = array.path->kind == array_kind::pointer;
  const bool is_open = is_pointer || strays(array);
  if (array.path->mark == 0 && !(launch_.leaves_views && array.is_view())) return;
  if (array.first == 0) {
    if (is_pointer && !reach.sure.empty()) refuse_null(array.path->name);
    return;
  }
  const HostRange sure = PatternReach::at(array.first, reach.sure),
                  possible = PatternReach::at(array.first, reach.possible);
  const bool may_dangle = (array.access & access_may_dangle) != 0 && sure.empty();
  if (is_open || (launch_.leaves_views && array.is_view())) array.range = array.range.hull(sure);
  if (may_dangle && possible.empty()) {
    array.range = {array.first, array.first};
    return;
  }
  if (!may_dangle && (!is_open || covers(array.range, possible))) return;
  const HostRange estimate = is_open ? array.range.hull(possible) : array.range;
  const HostRange declared = std::exchange(array.range, estimate);
  if ((has_own_memory() || launch_.options.is_for_choice) && (!has_found_slots() || leads_to_no_slots(array)) &&
      (is_known_to_exist(estimate) || bound_by_new_array(number, declared))) {
    counts_on_table_ = true;
    return;
  }
  array.is_estimate = true;
  doubts_.push_back({number, declared, estimate});
}

bool Reach::bound_by_new_array(std::size_t number, HostRange declared) {
  BoundArray& array = arguments_.arrays[number];
  const HostRange whole = new_array_of(array);
  Memory* memory =
      !whole.empty() && covers(whole, declared) && descriptor_.dry_run != nullptr ? Memory::own() : nullptr;
  if (memory == nullptr) return false;
  const std::uint64_t pointer[] = {identity_of(*descriptor_.dry_run), number};
  const bool* spans = memory->spans_new_arrays.find(pointer);
  if (spans == nullptr || !*spans) return false;
  array.range = array.range.intersection(whole);
  return true;
}

void Reach::compare_with_new_array(std::size_t number) const {
  const BoundArray& array = arguments_.arrays[number];
  const HostRange whole = new_array_of(array), reached = result_->arrays[array.path->mark];
  Memory* memory = !whole.empty() && !reached.empty() ? Memory::own() : nullptr;
  if (memory == nullptr) return;
  const std::uint64_t pointer[] = {identity_of(*descriptor_.dry_run), number};
  if (!whole.contains(reached)) {
    memory->spans_new_arrays.add(pointer, false);
  } else if (2 * reached.size() >= whole.size() && memory->spans_new_arrays.find(pointer) == nullptr) {
    memory->spans_new_arrays.add(pointer, true);
  }
}

// Whether a launch is refused must not depend on which arrays happen to be neighbours in the heap.
bool Reach::estimates_hinder_proof() const {
  const auto needs_proof = [](const BoundArray& array) {
    return array.written() && (array.access & access_belongs_to_thread) != 0;
  };
  return std::ranges::any_of(doubts_, [&](const Doubt& doubt) {
    const BoundArray& array = arguments_.arrays[doubt.array];
    return std::ranges::any_of(arguments_.arrays, [&](const BoundArray& other) {
      return &other != &array && (needs_proof(array) || needs_proof(other)) && other.range.overlaps(array.range);
    });
  });
}

// The host's threads need no bounds, but can run faster code if they have them.
bool Reach::wants_dry_run() {
  if (has_own_memory() || estimates_hinder_proof()) return true;
  if (launch_.device.backend == backend::host) return false;
  bool overlaps = has_found_slots(), is_needed = descriptor_.fallback != nullptr && descriptor_.nested.count != 0;
  for (const Doubt& doubt : doubts_) {
    const BoundArray& array = arguments_.arrays[doubt.array];
    is_needed |= (array.access & access_is_combined) != 0;
    for (const BoundArray& other : arguments_.arrays)
      overlaps |= &other != &array && (array.written() || other.written()) && other.range.overlaps(array.range);
  }
  const auto updates_alone = [](const BoundArray& array) { return (array.access & access_updates_alone) != 0; };
  if (is_needed ||
      (overlaps && (!descriptor_.combining.empty() || std::ranges::any_of(arguments_.arrays, updates_alone))))
    return true;
  const auto needs_disjoint = [](const kernel_variant& each) { return (each.guard & if_arrays_are_disjoint) != 0; };
  if (const OwnTable table; table && std::ranges::any_of(table->entries(), [](const auto& entry) {
                              return entry->has_data() && entry->is_ahead_of_host();
                            }))
    return true;  // an estimate would bring back far more
  if (!launch_.options.is_for_choice && !(overlaps && std::ranges::any_of(descriptor_.variants, needs_disjoint)))
    return false;
  if (launch_.options.is_for_choice &&
      run_footprint(descriptor_.work, arguments_.values, ItemBox::of(launch_.extents, launch_.items), scratch_)
              .back()
              .low >= many_operations)
    return true;
  return is_worth_another_try(*descriptor_.dry_run);
}

bool Reach::reuse_dry_run() {
  const dry_run_plan& plan = *descriptor_.dry_run;
  add_launch_to_key(plan.values);
  key_.push_back(launch_.device.backend == backend::cuda && launch_.groups != nullptr ? 1 : 0);
  key_.push_back(needs_only_slots() ? 1 : needs_only_one_item() ? 2 : 0);
  for (std::size_t number = 0; number < arguments_.arrays.size(); ++number) {
    const BoundArray& array = arguments_.arrays[number];
    if (needs_only_slots() && leads_to_no_slots(array)) continue;
    const auto is_inside = [&](const nested_path& path) { return path.parent == std::int64_t(number); };
    const bool place_matters = (array.access & (access_gives_addresses | access_is_compared)) != 0 ||
                               std::ranges::any_of(descriptor_.nested, is_inside);
    // Code may test an address's alignment.
    key_.push_back(place_matters ? array.first : array.first % 256 + (array.first == 0 ? 256 : 0));
  }
  Memory* memory = Memory::own();
  KeptDryRun* kept = memory != nullptr ? memory->dry_runs.find(key_) : nullptr;
  if (kept == nullptr) return false;
  const auto changes_inputs = [&](const BoundArray& array) {
    return array.written() && kept->reads(array.is_estimate ? kept->reached_in(array) : array.range);
  };
  if (!kept->is_current(arguments_) || std::ranges::any_of(arguments_.arrays, changes_inputs)) {
    kept->stop_watching();
    return false;
  }
  result_ = kept->result;
  for (const Doubt& doubt : doubts_) take(doubt, kept->reached_in(arguments_.arrays[doubt.array]));
  for (BoundArray& array : arguments_.arrays) {
    if (array.path->kind == array_kind::pointer && array.path->mark != 0 &&
        !(needs_only_slots() && leads_to_no_slots(array)))
      array.range = array.range.hull(kept->reached_in(array));
  }
  const std::uint64_t kernel[] = {identity_of(plan)};
  if (std::uint64_t* misses = memory->misses.find(kernel); misses != nullptr && !launch_.options.has_been_chosen)
    *misses = 0;
  return true;
}

void Reach::fetch_inputs() const {
  const char* cause = "the bounds of a raw pointer follow from it; a std::span would need none";
  const auto gives_addresses = [](const auto& path) { return (path.access & access_gives_addresses) != 0; };
  if (const OwnTable table;
      table && descriptor_.nested.count != 0 && std::ranges::any_of(descriptor_.nested, gives_addresses))
    table->make_ready(all_memory, Use::read, cause);
  for (const BoundArray& array : arguments_.arrays) {
    if (!gives_addresses(*array.path) || array.range.empty()) continue;
    if (array.buffer == nullptr) {
      if (const OwnTable table; table) table->make_ready(array.range, Use::read, cause);
      continue;
    }
    const std::lock_guard lock(array.buffer->mutex);
    array.buffer->await_tasks(Use::read);
    array.buffer->prepare_on_host(Use::read, {array.path->name, cause});
  }
}

std::optional<DryRunResult> Reach::probe() {
  const dry_run_plan& plan = *descriptor_.dry_run;
  if (launch_.options.launch_probe == nullptr || !wants_probe()) return std::nullopt;
  std::vector<probe_bounds> known(plan.array_marks, {INT64_MIN, INT64_MAX});
  for (const Doubt& doubt : doubts_) {
    const BoundArray& array = arguments_.arrays[doubt.array];
    const bool is_sure = !doubt.declared.empty() && (array.access & access_may_dangle) == 0;
    known[array.path->mark] = is_sure ? probe_bounds{static_cast<std::int64_t>(doubt.declared.begin - array.first),
                                                     static_cast<std::int64_t>(doubt.declared.end - array.first)}
                                      : probe_bounds{INT64_MAX, INT64_MIN};
  }
  log(Topic::launches, "{}",
      CallSite::lead(fmt::format("dry run of {} on {}, to find what it reaches through {}", descriptor_.name,
                                 launch_.device.id, arguments_.arrays[doubts_[0].array].path->name)));
  std::optional<DryRunResult> found =
      run_probe(plan, launch_.body, arguments_.arrays, known, launch_.extents, launch_.options);
  is_probed_ = found.has_value();
  return found;
}

std::optional<DryRunResult> Reach::run_on_host() {
  if (descriptor_.dry_run->function == nullptr) return std::nullopt;
  fetch_inputs();
  auto slots = scratch_.vector<std::uint64_t>(arguments_.arrays.size() + arguments_.values.size() + 1);
  for (const BoundArray& array : arguments_.arrays) slots.push_back(array.first);
  for (const std::uint64_t value : arguments_.values) slots.push_back(value);
  slots.push_back(0);
  log(Topic::launches, "{}",
      CallSite::lead(fmt::format(
          "dry run of {}{} on the host, to find what it reaches through {}",
          needs_only_one_item() ? "one item of " : "", descriptor_.name,
          doubts_.empty() ? "the pointers in its arrays" : arguments_.arrays[doubts_[0].array].path->name)));
  Extents extents = launch_.extents;
  ItemSlice items = launch_.items;
  if (needs_only_one_item()) {
    extents.sizes.fill(extents.items = 1);
    items.end = items.begin + 1;
  }
  return run_dry(*descriptor_.dry_run, slots, extents, items, launch_.groups,
                 launch_.groups != nullptr ? launch_.device.sub_group_size() : 1);
}

void Reach::make_dry_run() {
  std::optional<DryRunResult> found = probe();
  if (!found) found = run_on_host();
  if (!found) return;
  result_ = std::make_shared<const DryRunResult>(std::move(*found));
  is_new_ = true;
  for (const Doubt& doubt : doubts_) take(doubt, result_->arrays[arguments_.arrays[doubt.array].path->mark]);
  for (BoundArray& array : arguments_.arrays) {
    if (array.path->kind != array_kind::pointer || array.path->mark == 0) continue;
    const HostRange reached = result_->arrays[array.path->mark];
    if (array.first == 0 && !reached.empty()) refuse_null(array.path->name);
    array.range = array.range.hull(reached);  // with all of each container that it holds
  }
}

void Reach::take(const Doubt& doubt, HostRange reached) {
  BoundArray& array = arguments_.arrays[doubt.array];
  array.is_estimate = false;
  if (reached.empty() && (array.access & access_may_dangle) != 0) {
    array.range = {array.first, array.first};
  } else {
    array.range =
        array.path->kind == array_kind::pointer || strays(array) ? doubt.declared.hull(reached) : doubt.declared;
  }
}

bool Reach::may_have_read_stale_bytes() const {
  const std::uint64_t flags = descriptor_.dry_run->flags;
  const auto gives_addresses = [](const auto& array) { return (array.path->access & access_gives_addresses) != 0; };
  const auto is_input = [&](HostRange range) {
    const auto meets = [&](const auto& array) { return gives_addresses(array) && array.range.overlaps(range); };
    return std::ranges::any_of(arguments_.arrays, meets) || std::ranges::any_of(arguments_.nested, meets);
  };
  const auto is_seen_by_others = [&](auto&& is_to_array) {
    return (flags & dry_run_skips_barriers) != 0 || descriptor_.patterns.count == 0 ||
           std::ranges::any_of(descriptor_.patterns, [&](const access_pattern& pattern) {
             return is_to_array(pattern) && pattern.writes_atomically();
           });
  };
  for (std::uint32_t number = 0; number < arguments_.arrays.size(); ++number) {
    const BoundArray& array = arguments_.arrays[number];
    if (!array.written()) continue;
    if (is_input(array.range) && is_seen_by_others([&](const access_pattern& each) { return each.array == number; }))
      return true;
    const auto is_alias = [&](const BoundArray& other) {
      return &other != &array && other.used() && other.range.overlaps(array.range);
    };
    const auto overlaps = [&](const NestedArray& other) { return other.range.overlaps(array.range); };
    if ((flags & dry_run_needs_disjoint_arrays) != 0 &&
        (std::ranges::any_of(arguments_.arrays, is_alias) || std::ranges::any_of(arguments_.nested, overlaps)))
      return true;
  }
  const auto is_read_and_written = [&](const nested_path& path) {
    return (path.access & access_write) != 0 && (path.access & access_gives_addresses) != 0;
  };
  return std::ranges::any_of(descriptor_.nested, is_read_and_written) &&
         is_seen_by_others([&](const access_pattern& each) {
           return each.depth != 0 || descriptor_.arrays[each.array].kind == array_kind::arena;
         });
}

bool Reach::confirm() {
  if (result_ == nullptr) return true;
  if (may_have_read_stale_bytes()) {
    result_ = nullptr;
    give_up();
    return false;
  }
  for (const Doubt& doubt : doubts_) {
    if (is_new_) compare_with_new_array(doubt.array);
  }
  Memory* memory = is_new_ ? Memory::own() : nullptr;
  // A probe leaves out what this launch knows, and the next may not.
  const auto is_view_that_strays = [&](const BoundArray& array) { return array.is_view() && strays(array); };
  if (memory == nullptr ||
      (is_probed_ && (counts_on_table_ || std::ranges::any_of(arguments_.arrays, is_view_that_strays) ||
                      !is_worth_another_try(*descriptor_.dry_run))))
    return true;
  std::vector<bool> is_proved(arguments_.arrays.size(), true);
  for (const Doubt& doubt : doubts_) is_proved[doubt.array] = false;
  // After a probe the host's bytes may be stale, and no use to compare with.
  for (std::size_t number = 0; is_probed_ && number < is_proved.size(); ++number) {
    if (arguments_.arrays[number].range.size() >= smallest_resident_bytes) is_proved[number] = false;
  }
  if (std::optional<KeptDryRun> kept = KeptDryRun::keep(result_, arguments_, is_proved, needs_only_slots(),
                                                        may_keep_arrays_for(launch_.options.return_address)))
    memory->dry_runs.add(key_, std::move(*kept));
  return true;
}

// A view keeps its own bounds then.
void Reach::give_up() {
  const char* name = nullptr;
  for (const Doubt& doubt : doubts_) {
    BoundArray& array = arguments_.arrays[doubt.array];
    array.is_estimate = array.path->kind == array_kind::pointer || (array.access & access_may_dangle) != 0;
    array.range = array.is_estimate ? doubt.estimate : doubt.declared;
    if (array.is_estimate && (name == nullptr || doubt.estimate.size() > doubt.declared.size() + UINT32_MAX))
      name = array.path->name;
  }
  for (const nested_path& path : descriptor_.nested) name = name == nullptr && path.mark != 0 ? path.name : name;
  if (name == nullptr || !has_own_memory()) return;
  fail<needs_host_memory>(
      "which bytes the kernel reaches through the pointer {} depends on what it writes, so they cannot be copied to {} "
      "beforehand; capture std::span({}, count) instead",
      name, launch_.device.id, name);
}

}  // namespace lambent::detail
