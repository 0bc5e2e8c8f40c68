#include "binding/kept_dry_run.hpp"

#include "residency/private_memory.hpp"

namespace lambent::detail {
namespace {

// So few are compared in less time than it takes to start a watch.
constexpr std::size_t most_bytes_in_snapshot = 16 << 10, most_bytes_in_unwatched_snapshot = 1 << 20;

bool gives_addresses(const auto& array) {
  return (array.path->access & access_gives_addresses) != 0 && !array.range.empty();
}

}  // namespace

std::optional<KeptDryRun> KeptDryRun::keep(std::shared_ptr<const DryRunResult> result, const Arguments& arguments,
                                           const std::vector<bool>& is_proved, bool serves_only_slots, bool may_watch) {
  KeptDryRun kept;
  kept.firsts_.resize(result->arrays.size());
  kept.result = std::move(result);
  PrivateMemory memory;
  std::vector<ChangeWatch::Piece> pieces;
  const auto watch = [&](const auto& array) {
    const bool is_vector = (array.path->access & access_is_on_heap) != 0;
    const std::optional<std::uintptr_t> start = !may_watch  ? std::nullopt
                                                : is_vector ? std::optional(array.range.begin)
                                                            : memory.find_mapping(array.range);
    if (start) pieces.push_back({array.range, *start});
    return start.has_value();
  };

  for (std::size_t number = 0; number < arguments.arrays.size(); ++number) {
    const BoundArray& array = arguments.arrays[number];
    kept.firsts_[array.path->mark] = array.first;
    if (!gives_addresses(array) || (serves_only_slots && (array.access & access_leads_to_no_slots) != 0)) continue;
    kept.inputs_.push_back({array.range});
    const std::size_t bytes = array.range.size();
    // On `cpu`, a view's range leaves out what the kernel reads beyond it.
    const HostRange reached = kept.result->arrays[array.path->mark];
    if (array.buffer != nullptr || (!reached.empty() && !array.range.contains(reached))) return std::nullopt;
    if ((!is_proved[number] || bytes > most_bytes_in_snapshot) && watch(array)) continue;
    if (!is_proved[number] || bytes > most_bytes_in_unwatched_snapshot) return std::nullopt;
    const auto* first = static_cast<const std::byte*>(array.range.data());
    kept.snapshots_.push_back({number, array.range, {first, first + bytes}});
  }
  for (const NestedArray& array : arguments.nested) {
    if (!gives_addresses(array)) continue;
    kept.inputs_.push_back({array.range});
    if (!watch(array)) return std::nullopt;
  }
  merge_overlapping(kept.inputs_);

  bool changes_inputs = false;
  arguments.for_each_written_host_part([&](HostRange part, const char*) { changes_inputs |= kept.reads(part); });
  if (changes_inputs) return std::nullopt;
  if (pieces.empty()) return kept;
  merge_overlapping(pieces, [](ChangeWatch::Piece& first, const ChangeWatch::Piece& other) {
    first.earliest_start = std::min(first.earliest_start, other.earliest_start);
  });
  OwnTable table;
  if (table.open().is_full()) return std::nullopt;
  const auto started = std::make_shared<ChangeWatch>(std::move(pieces));
  table->add(started);
  table.note_use();
  kept.watch_ = started;
  return kept;
}

bool KeptDryRun::is_current(const Arguments& arguments) const {
  if (watch_) {
    const OwnTable table;
    const std::shared_ptr<ChangeWatch> watch = watch_->lock();
    if (watch == nullptr || watch->has_seen_change) return false;
  }
  return std::ranges::all_of(snapshots_, [&](const Snapshot& snapshot) {
    const BoundArray& array = arguments.arrays[snapshot.array];
    if (array.is_estimate || array.range.begin != snapshot.range.begin || array.range.end != snapshot.range.end)
      return false;
    fetch_for_runtime(snapshot.range.data(), snapshot.range.size(), "a kernel's addresses follow from it");
    return std::memcmp(snapshot.range.data(), snapshot.bytes.data(), snapshot.bytes.size()) == 0;
  });
}

HostRange KeptDryRun::reached_in(const BoundArray& array) const {
  const HostRange then = result->arrays[array.path->mark];
  const std::uintptr_t shift = array.first - firsts_[array.path->mark];
  return then.empty() ? then : HostRange{then.begin + shift, then.end + shift};
}

bool KeptDryRun::reads(HostRange range) const {
  const auto next = std::ranges::partition_point(inputs_, [&](Input input) { return input.range.end <= range.begin; });
  return next != inputs_.end() && next->range.overlaps(range);
}

void KeptDryRun::stop_watching() {
  const OwnTable table;
  const std::shared_ptr<ChangeWatch> watch = watch_ ? watch_->lock() : nullptr;
  if (table && watch != nullptr) table->discard_if([&](Entry& entry) { return &entry == watch.get(); });
}

}  // namespace lambent::detail
