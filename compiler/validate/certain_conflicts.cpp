#include "validate/certain_conflicts.hpp"

#include "common/conflicts.hpp"

#include <llvm/ADT/SmallVectorExtras.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using detail::AccessModel;
using detail::Conflict;

// Items further apart may well not both exist, as in `a[i] += a[i + 64]` over 64 items.
constexpr detail::Wide neighbourhood = 2;

class Samples {
 public:
  // A test or a count that follows from the values alone may rule an access out in every real launch.
  Samples(const Interface& interface, bool trusts_values) : interface_(interface) {
    using Operation = detail::footprint_operation;
    for (const detail::footprint_step& step : interface.patterns.steps) {
      Sources sources{step.operation == Operation::value, step.operation == Operation::index, false};
      if (step.operation > Operation::index) sources = sources_[step.first];
      if (step.operation >= Operation::add) sources.add(sources_[step.second]);
      if (step.operation == Operation::every_iteration) sources.has_open_count |= sources.has_value;
      sources_.push_back(sources);
    }
    for (const PatternSite& site : interface.patterns.sites) {
      detail::access_pattern& pattern = patterns_.emplace_back(site.facts);
      if (!trusts_values && rests_on_values(pattern)) pattern.facts &= ~detail::pattern_is_certain;
    }
  }

  // Values are far apart, and above the extents.
  AccessModel model(unsigned sample) const {
    SmallVector<std::uint64_t> values;
    for (std::size_t number = 0; number < interface_.values.size(); ++number)
      values.push_back(101 + 200 * sample + (14 + 8 * sample) * number);
    detail::ItemSpace items{interface_.dimensions};
    for (unsigned dimension = 0; dimension < interface_.dimensions; ++dimension) items.indices[dimension] = {0, 23};
    return {{interface_.patterns.steps, interface_.patterns.guards, patterns_}, values, items};
  }

  unsigned line_tag_of(const detail::access_pattern* pattern) const {
    return interface_.patterns.sites[pattern - patterns_.data()].line_tag;
  }

 private:
  struct Sources {
    bool has_value;
    bool has_index;
    bool has_open_count;

    void add(Sources other) {
      *this = {has_value || other.has_value, has_index || other.has_index, has_open_count || other.has_open_count};
    }
  };

  bool rests_on_values(const detail::access_pattern& pattern) const {
    for (std::int32_t number = pattern.guard; number >= 0;) {
      const detail::access_guard& guard = interface_.patterns.guards[number];
      Sources sources = sources_[guard.left];
      sources.add(sources_[guard.right]);
      if (sources.has_value && !sources.has_index) return true;
      number = guard.outer;
    }
    return pattern.offset >= 0 && sources_[pattern.offset].has_open_count;
  }

  const Interface& interface_;
  std::vector<Sources> sources_;
  std::vector<detail::access_pattern> patterns_;
};

bool has_own_updates(const ArrayParameter& array) {
  return (array.further_access & detail::access_updates_own_places) != 0;
}

void report_conflicts_of_kind(Conflict::Kind kind, const Interface& interface, Diagnostics& diagnostics) {
  Samples samples(interface, /*trusts_values=*/kind == Conflict::Kind::scratch);
  AccessModel first = samples.model(0), second = samples.model(1);
  for (std::uint32_t number = 0; number < interface.arrays.size(); ++number) {
    const ArrayParameter& array = interface.arrays[number];
    if (has_own_updates(array) && !detail::writes_are_own(first, number)) continue;
    std::optional<Conflict> conflict = detail::find_conflict(first, {number, number}, neighbourhood);
    if (!conflict || conflict->kind != kind || !detail::find_conflict(second, {number, number}, neighbourhood))
      continue;
    diagnostics.report(diagnostics.line_tags.location(samples.line_tag_of(conflict->write)),
                       conflict->what(array.name, array.name), conflict->advice());
  }
}

}  // namespace

bool neighbours_share_updates(const Interface& interface) {
  Samples samples(interface, /*trusts_values=*/false);
  AccessModel model = samples.model(0);
  return any_of(enumerate(interface.arrays), [&](const auto& array) {
    return has_own_updates(array.value()) && detail::writes_surely_meet(model, array.index(), neighbourhood);
  });
}

void report_certain_conflicts(const Interface& interface, Diagnostics& diagnostics) {
  if (!interface.has_independent_items()) return;
  report_conflicts_of_kind(Conflict::Kind::scratch, interface, diagnostics);
  if (!interface.has_tiny_launch) report_conflicts_of_kind(Conflict::Kind::dependence, interface, diagnostics);
}

}  // namespace lambent::compiler
