#include "binding/independence.hpp"

#include "common/meetings.hpp"
#include "support/failure.hpp"

namespace lambent::detail {
namespace {

[[noreturn]] void doubt(const char* written) {
  fail<usage_error>("there is no proof that the iterations keep apart in {}", written);
}

bool may_meet(const AccessShape& write, AccessShape other, std::span<const BoundArray> arrays) {
  const BoundArray &written = arrays[write.pattern->array], &used = arrays[other.pattern->array];
  const bool is_same = &written == &used;
  if (other.presence == Presence::never || other.pattern->depth != write.pattern->depth ||
      (!is_same && !written.range.overlaps(used.range)))
    return false;
  // A minimum or a maximum looks at its place first.
  const bool is_its_test =
      !other.has(pattern_writes) && other.pattern->offset == write.pattern->offset && other.pattern->offset >= 0;
  if (is_same && write.has(pattern_is_update) && (other.has(pattern_is_update) || is_its_test))
    return (written.path->access & access_belongs_to_thread) == 0;
  const Wide lead = Wide{used.first} - written.first;
  other.start += lead;
  return !write.is_known || !other.is_known || (lead != 0 && write.pattern->depth != 0) ||
         meet(write, other) != Answer::no;
}

}  // namespace

void prove_independence(const AccessModel* model, std::span<const BoundArray> arrays, bool of_all_arrays) {
  const auto needs_proof = [&](const BoundArray& array) {
    return of_all_arrays || (array.path->access & access_belongs_to_thread) != 0;
  };
  if (model == nullptr) {
    for (const BoundArray& array : arrays) {
      if (needs_proof(array) && (array.path->access & access_write) != 0) doubt(array.path->name);
    }
    return;
  }
  for (const AccessShape& write : model->shapes()) {
    const BoundArray& array = arrays[write.pattern->array];
    if (write.has(pattern_writes) && write.presence != Presence::never && needs_proof(array) &&
        std::ranges::any_of(model->shapes(), [&](const AccessShape& other) { return may_meet(write, other, arrays); }))
      doubt(array.path->name);
  }
}

void prove_containers_apart(const Arguments& arguments) {
  if (arguments.lacks_nested) doubt("a table of pointers");
  struct Part {
    HostRange range;
    const char* written;  // its name, or null if it is only read
  };
  std::vector<Part> parts;
  for (const NestedArray& each : arguments.nested) {
    const bool is_written = (each.path->access & access_write) != 0;
    if (!each.range.empty()) parts.push_back({each.range, is_written ? each.path->name : nullptr});
  }
  const auto overlaps_a_container = [&](const BoundArray& array) {
    return array.used() && std::ranges::any_of(parts, [&](const Part& part) {
             return (array.written() || part.written != nullptr) && part.range.overlaps(array.range);
           });
  };
  for (const BoundArray& array : arguments.arrays) {
    if (overlaps_a_container(array)) doubt(array.path->name);
  }
  std::ranges::sort(parts, {}, [](const Part& part) { return part.range.begin; });
  std::uintptr_t end_of_any = 0, end_of_written = 0;
  for (const auto& [range, written] : parts) {
    if (range.begin < (written != nullptr ? end_of_any : end_of_written))
      doubt(written != nullptr ? written : "an inner container");
    end_of_any = std::max(end_of_any, range.end);
    if (written != nullptr) end_of_written = std::max(end_of_written, range.end);
  }
}

}  // namespace lambent::detail
