#include "binding/probe.hpp"

#include "residency/table.hpp"

#include <lambent/error.hpp>

#include <cstring>

namespace lambent::detail {

bool should_probe(const dry_run_plan& plan, std::span<const BoundArray> arrays) {
  if (plan.probe == nullptr) return false;
  const OwnTable table;
  bool is_on_device = false;
  for (const BoundArray& input : arrays) {
    if ((input.access & access_gives_addresses) == 0) continue;
    is_on_device |= input.buffer != nullptr ||
                    (table && std::ranges::any_of(table->entries(), [&](const auto& entry) {
                       return entry->has_data() && entry->overlaps(input.range) && entry->is_ahead_of_host();
                     }));
  }
  return is_on_device;
}

std::optional<DryRunResult> run_probe(const dry_run_plan& plan, const void* body, std::span<const BoundArray> arrays,
                                      std::span<const probe_bounds> known, const Extents& extents,
                                      const BindingOptions& options) {
  constexpr probe_bounds nothing{INT64_MAX, INT64_MIN};
  std::vector<std::byte> storage(sizeof body + 2 * known.size_bytes());
  std::memcpy(storage.data(), static_cast<const void*>(&body), sizeof body);
  auto* bounds = reinterpret_cast<probe_bounds*>(storage.data() + sizeof body);
  const probe_bounds* found = std::ranges::copy(known, bounds).out;
  std::fill_n(bounds + known.size(), known.size(), nothing);
  try {
    options.launch_probe(*options.queue, *plan.probe, storage.data(), extents, options.return_address);
  } catch (const usage_error&) {  // its own inputs have no sure bounds
    return std::nullopt;
  } catch (const unsupported_error&) {
    return std::nullopt;
  } catch (const build_error&) {
    return std::nullopt;
  }
  if (found[0].end != nothing.end) return std::nullopt;

  DryRunResult result{std::vector<HostRange>(plan.array_marks), std::vector<std::vector<FoundSlot>>(plan.nested_marks)};
  for (const BoundArray& array : arrays) {
    const auto [begin, end] = found[array.path->mark];
    if (begin < end) result.arrays[array.path->mark] = {array.first + begin, array.first + end};
  }
  // It cannot tell that an item has written its input under another name.
  const auto hull = [&](const BoundArray& array) {
    const auto [begin, end] = known[array.path->mark];
    const HostRange sure = begin < end ? HostRange{array.first + begin, array.first + end} : HostRange{};
    return array.is_estimate ? sure.hull(result.arrays[array.path->mark]) : array.range;
  };
  for (const BoundArray& input : arrays) {
    const auto changes_it = [&](const BoundArray& other) {
      return &other != &input && other.written() && hull(other).overlaps(hull(input));
    };
    if ((input.access & access_gives_addresses) != 0 && std::ranges::any_of(arrays, changes_it)) return std::nullopt;
  }
  return result;
}

}  // namespace lambent::detail
