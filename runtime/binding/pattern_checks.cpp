#include "binding/pattern_checks.hpp"

#include "binding/findings.hpp"
#include "binding/independence.hpp"
#include "common/conflicts.hpp"
#include "support/failure.hpp"
#include "transfer/written_bytes.hpp"

namespace lambent::detail {
namespace {

constexpr std::uint64_t fallback_bit = 1, idle_bit = 2, filling_bit = 4, leaving_bit = 8;

// Its own copy on a device has only the bytes that were captured.
bool is_copied(const BoundArray& array) {
  return array.buffer == nullptr && array.path->kind != array_kind::arena && array.path->access != 0;
}

bool belongs_to_thread(const array_path& path) { return (path.access & access_belongs_to_thread) != 0; }

// Calls visit(written, other) with the numbers of each written array and each other that overlaps it.
void for_each_overlap(std::span<const BoundArray> arrays, auto&& visit) {
  for (std::uint32_t written = 0; written < arrays.size(); ++written) {
    for (std::uint32_t other = 0; arrays[written].written() && other < arrays.size(); ++other) {
      if (other != written && arrays[other].used() && arrays[other].range.overlaps(arrays[written].range))
        visit(written, other);
    }
  }
}

[[noreturn]] void refuse(const Conflict& conflict, std::span<const BoundArray> arrays) {
  fail<usage_error>("at {}:{} the kernel {}; {}", conflict.write->file, conflict.write->line,
                    conflict.what(arrays[conflict.write->array].path->name, arrays[conflict.read->array].path->name),
                    conflict.advice());
}

// Returns whether the kernel's updates have places of their own.
bool check_conflicts(const AccessModel& model, std::span<const BoundArray> arrays) {
  bool are_own = true;
  for (std::uint32_t number = 0; number < arrays.size(); ++number) {
    if ((arrays[number].path->access & access_updates_own_places) != 0 && !writes_are_own(model, number)) {
      are_own = false;
    } else if (const std::optional<Conflict> conflict = find_conflict(model, {number, number})) {
      refuse(*conflict, arrays);
    }
  }
  if (!are_own) return false;
  for_each_overlap(arrays, [&](std::uint32_t written, std::uint32_t other) {
    const Wide lead = Wide{arrays[other].first} - arrays[written].first;
    if (const std::optional<Conflict> conflict = find_conflict(model, {written, other, lead}))
      refuse(*conflict, arrays);
  });
  return true;
}

// Returns whether the kernel leaves a view, which may be a part of a larger array.
bool check_within_arrays(const AccessModel& model, std::span<const BoundArray> arrays, const Device& device) {
  bool leaves_views = false;
  for (const AccessShape& shape : model.shapes()) {
    const BoundArray& array = arrays[shape.pattern->array];
    const std::optional<std::vector<Axis>> axes =
        is_copied(array) && shape.pattern->depth == 0 ? model.exact_axes(shape) : std::nullopt;
    if (!axes) continue;
    Bounds bytes{shape.start, shape.start + shape.pattern->size - 1};
    for (const Axis& axis : *axes) bytes = bytes + axis.span();
    const auto covers = [&](const BoundArray& other) {
      return is_copied(other) && other.range.overlaps(array.range) &&
             Bounds{other.range.begin, Wide{other.range.end} - 1}.contains(bytes + Bounds{array.first, array.first});
    };
    if (std::ranges::any_of(arrays, covers)) continue;
    if (array.is_view() && array.first != 0) {
      leaves_views = true;
      continue;
    }
    fail<usage_error>(
        "at {}:{} the kernel reaches from byte {} to byte {} of {}, which holds {} bytes, and only those go to {}; "
        "keep the index within it",
        shape.pattern->file, shape.pattern->line, static_cast<std::int64_t>(bytes.low),
        static_cast<std::int64_t>(bytes.high), array.path->name, array.range.size(), device.id);
  }
  return leaves_views;
}

// The kinds of access that only patterns make which no item comes to.
std::uint32_t idle_access(const AccessModel& model, const BoundArray& array, std::uint32_t number) {
  // Without a footprint, its address may matter too. One whose elements hold containers is needed to find those.
  if (!is_copied(array) || array.path->footprint.count == 0 || (array.access & access_is_compared) != 0) return 0;
  std::uint32_t idle = array.path->access & (access_read | access_write);
  for (const AccessShape& shape : model.shapes()) {
    if (shape.pattern->array != number || shape.presence == Presence::never) continue;
    idle &= shape.has(pattern_writes) ? 0 : ~access_read;
  }
  return idle;
}

bool fills_written_arrays(const AccessModel& model, std::span<const BoundArray> arrays) {
  for (std::uint32_t number = 0; number < arrays.size(); ++number) {
    const BoundArray& array = arrays[number];
    if (WrittenBytes written;
        array.buffer == nullptr && array.written() &&
        !(written.add(model, number, array.first) && written.join_runs() && written.covers(array.range))) {
      return false;
    }
  }
  return true;
}

// Vectors own their elements, but two views may have the same.
bool containers_may_overlap(const Arguments& arguments) {
  if (arguments.lacks_nested) return true;
  const auto is_view = [](const NestedArray& each) { return each.path->kind != array_kind::begin_end; };
  if (std::ranges::none_of(arguments.nested, is_view)) return false;
  std::vector<HostRange> written;
  for (const NestedArray& each : arguments.nested) {
    if ((each.path->access & access_write) != 0 && !each.range.empty()) written.push_back(each.range);
  }
  std::ranges::sort(written, {}, &HostRange::begin);
  return std::ranges::adjacent_find(written, &HostRange::overlaps) != written.end();
}

}  // namespace

AccessModel model_of(const kernel_descriptor& descriptor, std::span<const std::uint64_t> values, const Extents& extents,
                     const GroupLayout* groups, ItemSlice items) {
  ItemSpace space{extents.dimensions};
  for (std::size_t dimension = 1; dimension < extents.dimensions; ++dimension)
    space.indices[dimension] = {0, extents.sizes[dimension] - 1};
  space.indices[0] = {items.begin, items.end - 1};
  if (groups != nullptr) space.group = groups->size.sizes;
  return {{descriptor.pattern_steps, descriptor.guards, descriptor.patterns}, values, space};
}

void drop_idle_access(const AccessModel& model, std::span<BoundArray> arrays) {
  for (std::uint32_t number = 0; number < arrays.size(); ++number)
    arrays[number].access &= ~idle_access(model, arrays[number], number);
}

PatternFindings check_patterns(const launch_request& request, const Arguments& arguments, const Extents& extents,
                               const GroupLayout* groups, const Device& device) {
  const kernel_descriptor& descriptor = *request.descriptor;
  const bool needs_proof = request.needs_proof || ((descriptor.flags & is_optional) != 0 &&
                                                   std::ranges::any_of(descriptor.arrays, belongs_to_thread));
  if (descriptor.patterns.count == 0) {
    if (needs_proof) prove_independence(nullptr, arguments.arrays, request.needs_proof);
    return {.needs_fallback = descriptor.fallback != nullptr && extents.items > 1};
  }
  if (needs_proof && descriptor.nested.count != 0) prove_containers_apart(arguments);
  const bool seeks_conflicts =
      groups == nullptr && ((descriptor.flags & may_conflict) != 0 || !arguments.are_disjoint || needs_proof);
  const bool has_own_memory = device.backend == backend::cuda || device.backend == backend::opencl;
  const bool examines_copies = has_own_memory && std::ranges::any_of(arguments.arrays, is_copied);
  if ((!seeks_conflicts && !examines_copies) || extents.items == 0) return {};
  if (descriptor.fallback != nullptr && containers_may_overlap(arguments)) return {.needs_fallback = true};

  Fingerprint key;
  key.add((examines_copies ? 1 : 0) + (request.needs_proof ? 2 : 0));
  for (const std::int64_t size : extents.used()) key.add(size);
  for (std::size_t dimension = 0; groups != nullptr && dimension < extents.dimensions; ++dimension)
    key.add(groups->size.sizes[dimension]);
  key.add_values(arguments.values, descriptor.pattern_values);
  for (std::size_t array = 0; examines_copies && array < arguments.arrays.size(); ++array) {
    const BoundArray& bound = arguments.arrays[array];
    key.add(bound.range.size());
    if (bound.first != bound.range.begin) key.add(bound.first - bound.range.begin);
  }
  for_each_overlap(arguments.arrays, [&](std::uint32_t written, std::uint32_t other) {
    key.add(std::uint64_t{written} << 32 | other);
    key.add(arguments.arrays[other].first - arguments.arrays[written].first);
  });

  const std::uint64_t findings = key.findings(descriptor.findings, [&] {
    const AccessModel model = model_of(descriptor, arguments.values, extents, groups, {0, extents.sizes[0]});
    std::uint64_t found = 0;
    if (needs_proof) prove_independence(&model, arguments.arrays, request.needs_proof);
    if (seeks_conflicts && !check_conflicts(model, arguments.arrays)) found |= fallback_bit;
    // A checked kernel names the item and the index.
    if (examines_copies && !descriptor.is_checked() && check_within_arrays(model, arguments.arrays, device))
      found |= leaving_bit;
    for (std::uint32_t number = 0; examines_copies && number < arguments.arrays.size(); ++number) {
      if (idle_access(model, arguments.arrays[number], number) != 0) found |= idle_bit;
    }
    if (examines_copies && fills_written_arrays(model, arguments.arrays)) found |= filling_bit;
    return found;
  });
  return {(findings & fallback_bit) != 0 && descriptor.fallback != nullptr, (findings & idle_bit) != 0,
          (findings & filling_bit) != 0, (findings & leaving_bit) != 0};
}

}  // namespace lambent::detail
