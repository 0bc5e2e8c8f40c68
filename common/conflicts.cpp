#include "common/conflicts.hpp"

namespace lambent::detail {
namespace {

// Bounds the time, which is quadratic.
constexpr std::size_t most_pairs = 1 << 14;

bool is_plain(const AccessShape& shape, std::uint32_t array, pattern_facts kind) {
  return shape.pattern->array == array && shape.has(kind) && !shape.has(pattern_is_atomic) &&
         shape.presence != Presence::never;
}

std::vector<AccessShape> sure_accesses(const AccessModel& model, std::uint32_t array, pattern_facts kind) {
  std::vector<AccessShape> found;
  for (const AccessShape& shape : model.shapes()) {
    if (!is_plain(shape, array, kind) || !shape.is_sure()) continue;
    if (std::optional<AccessShape> inner = model.surely_within(shape)) found.push_back(std::move(*inner));
  }
  return found;
}

// A bit for each dimension along which several items make the access, at the same addresses.
std::uint32_t dimensions_ignored(const AccessModel& model, const AccessShape& shape) {
  std::uint32_t crowded = 0, followed = 0;
  for (std::size_t digit = 0; digit < shape.digits.size(); ++digit) {
    if (shape.digits[digit].values.is_point()) continue;
    (shape.digits[digit].stride == 0 ? crowded : followed) |= 1U << model.digits()[digit].dimension;
  }
  return crowded & ~followed;
}

// Each item reads a place of its own, unlike one that all look at, such as a pivot.
bool follows_every_digit(const AccessShape& shape) {
  return std::ranges::all_of(shape.digits, [](const Axis& axis) { return axis.stride != 0 || axis.values.is_point(); });
}

bool fills_its_hull(const AccessShape& shape) {
  std::vector<Axis> axes = shape.digits;
  axes.insert(axes.end(), shape.repeats.begin(), shape.repeats.end());
  std::ranges::sort(axes, {}, [](const Axis& axis) { return magnitude(axis.stride); });
  Wide run = shape.pattern->size;
  for (const Axis& axis : axes) {
    if (!axis.values.is_point() && magnitude(axis.stride) > run) return false;
    run += axis.span().high - axis.span().low;
  }
  return true;
}

bool meet_without_guards(const AccessModel& model, AccessShape shape, Wide distance) {
  for (std::size_t digit = 0; digit < shape.digits.size(); ++digit)
    shape.digits[digit].values = model.digits()[digit].values;
  return meet(shape, shape, distance) != Answer::no;
}

std::optional<Conflict::Kind> conflict_between(const AccessModel& model, const AccessShape& write,
                                               const AccessShape& read, Wide distance) {
  if (const std::uint32_t ignored = dimensions_ignored(model, write); ignored != 0) {
    // Items that all store the same value do each other no harm.
    if ((write.pattern->varying_indices & ignored) == 0 && !write.has(pattern_builds_on_array)) return std::nullopt;
    const bool is_read = read.is_exact ? overlap(write, read) == Answer::yes
                                       : write.hull().contains(read.hull()) && fills_its_hull(write);
    return is_read ? std::optional(Conflict::Kind::scratch) : std::nullopt;
  }
  if (!read.is_exact || !follows_every_digit(write) || !follows_every_digit(read)) return std::nullopt;
  // Sample values or extents under which neighbours write the same bytes are unlike those of any real launch.
  if (distance != any_distance && (!move_together(write, read) || meet_without_guards(model, write, distance)))
    return std::nullopt;
  return meet(write, read, distance) == Answer::yes ? std::optional(Conflict::Kind::dependence) : std::nullopt;
}

}  // namespace

bool writes_are_own(const AccessModel& model, std::uint32_t array) {
  std::vector<const AccessShape*> writes;
  for (const AccessShape& shape : model.shapes()) {
    if (!is_plain(shape, array, pattern_writes)) continue;
    if (!shape.is_known) return false;
    writes.push_back(&shape);
  }
  if (writes.size() * writes.size() > 16 * most_pairs) return false;
  for (std::size_t first = 0; first < writes.size(); ++first) {
    for (const AccessShape* other : std::span(writes).subspan(first)) {
      if (writes[first]->pattern->depth == other->pattern->depth && meet(*writes[first], *other) != Answer::no)
        return false;
    }
  }
  return true;
}

bool iterations_keep_apart(const AccessModel& model, std::size_t same_dimensions) {
  std::size_t pairs = 0;
  for (const AccessShape& write : model.shapes()) {
    if (!write.has(pattern_writes) || write.presence == Presence::never) continue;
    for (const AccessShape& other : model.shapes()) {
      if (other.pattern->array != write.pattern->array || other.presence == Presence::never ||
          (write.has(pattern_is_update) && other.has(pattern_is_update)))
        continue;
      if (!write.is_known || !other.is_known || ++pairs > most_pairs) return false;
      if (other.pattern->depth == write.pattern->depth &&
          meet_with_same_indices(write, other, model.digits(), same_dimensions) != Answer::no)
        return false;
    }
  }
  return true;
}

bool writes_surely_meet(const AccessModel& model, std::uint32_t array, Wide distance) {
  const std::vector<AccessShape> writes = sure_accesses(model, array, pattern_writes);
  if (writes.size() * writes.size() > most_pairs) return false;
  return std::ranges::any_of(writes, [&](const AccessShape& some) {
    return std::ranges::any_of(writes, [&](const AccessShape& other) {
      return some.is_exact && other.is_exact && some.pattern->depth == other.pattern->depth &&
             move_together(some, other) && meet(some, other, distance) == Answer::yes;
    });
  });
}

std::optional<Conflict> find_conflict(const AccessModel& model, ArrayPair arrays, Wide distance) {
  const std::vector<AccessShape> writes = sure_accesses(model, arrays.written, pattern_writes);
  std::vector<AccessShape> reads = sure_accesses(model, arrays.read, pattern_reads);
  for (AccessShape& read : reads) read.start += arrays.lead;
  std::size_t pairs = 0;
  for (const AccessShape& write : writes) {
    if (!write.is_exact || write.has(pattern_may_keep)) continue;
    for (const AccessShape& read : reads) {
      const std::uint32_t depth = write.pattern->depth;
      if (read.pattern->depth != depth || (depth != 0 && arrays.lead != 0)) continue;
      if (++pairs > most_pairs) return std::nullopt;
      if (const auto kind = conflict_between(model, write, read, distance))
        return Conflict{*kind, write.pattern, read.pattern};
    }
  }
  return std::nullopt;
}

std::string Conflict::what(std::string_view written_name, std::string_view read_name) const {
  const std::string written = "'" + std::string(written_name) + "'";
  const std::string also =
      read_name == written_name ? "" : ", which is the same memory as '" + std::string(read_name) + "'";
  if (kind == Kind::scratch) return "keeps each item's values in the same elements of " + written + also;
  return "reads elements that another item writes in " + written + also;
}

const char* Conflict::advice() const {
  return kind == Kind::scratch
             ? "give each item its own, as a local array or as its own part of a larger one"
             : "items run in any order, so write the results to a second array, or use lambent::inclusive_scan if "
               "each builds on the one before";
}

}  // namespace lambent::detail
