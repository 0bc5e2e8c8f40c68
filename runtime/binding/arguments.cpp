#include "binding/arguments.hpp"

#include "binding/checked_launch.hpp"
#include "binding/groups.hpp"
#include "binding/listed_arrays.hpp"
#include "binding/pattern_checks.hpp"
#include "residency/table.hpp"
#include "support/arithmetic.hpp"
#include "support/failure.hpp"

#include <cstring>

namespace lambent::detail {
namespace {

constexpr std::int64_t warp_size = 32;

// An object is null when the way to it is, as with an empty std::optional. The kernel then cannot be using it.
ScratchVector<const std::byte*> find_objects(const launch_request& request, Scratch& scratch) {
  const table<object_path>& paths = request.descriptor->objects;
  auto objects = scratch.vector<const std::byte*>(paths.count + 1);
  objects.push_back(static_cast<const std::byte*>(request.body));
  for (std::uint64_t index = 1; index < paths.count; ++index) {
    const object_path& path = paths[index];
    if (path.global != nullptr || path.parent < 0) {
      objects.push_back(static_cast<const std::byte*>(path.global));
    } else {
      const std::byte* parent = objects[path.parent];
      objects.push_back(parent != nullptr ? load<const std::byte*>(parent + path.offset) : nullptr);
    }
  }
  return objects;
}

// For an array_path or a nested_path.
HostRange elements_of(const auto& path, const std::byte* object) {
  const std::byte* place = object + path.offset;
  switch (path.kind) {
    case array_kind::begin_end: return {load<std::uintptr_t>(place), load<std::uintptr_t>(object + path.extent)};
    case array_kind::begin_count:
      return range_at(load<const void*>(place), load<std::uint64_t>(object + path.extent) * path.element_size);
    case array_kind::begin_fixed: return range_at(load<const void*>(place), path.extent * path.element_size);
    case array_kind::in_place: return range_at(place, path.extent);
    case array_kind::listed: return find_listed_array(*path.finder, place, path.name, path.access != 0);
    default: return {};
  }
}

void locate(BoundArray& array, const std::byte* object) {
  if (array.path->kind != array_kind::buffer) {
    array.range = elements_of(*array.path, object);
  } else if (const auto handle = load<buffer_handle>(object + array.path->offset); handle.state != nullptr) {
    array.buffer = static_cast<Buffer*>(handle.state);
    array.range = range_at(array.buffer->host.data() + handle.offset, handle.bytes);
  }
}

}  // namespace

Arguments::Arguments(launch_request& request, const Extents& extents, GroupLayout* groups, const Device& device,
                     Scratch& scratch, std::optional<ItemSlice> slice)
    : arrays(scratch.vector<BoundArray>(request.descriptor->arrays.count)),
      values(scratch.vector<std::uint64_t>(request.descriptor->values.count)),
      table_bytes(scratch.vector<std::uint64_t>(0)),
      groups_(groups),
      local_offsets_(scratch.vector<std::pair<const void*, std::uint64_t>>(0)),
      device_(device) {
  const ItemSlice items = slice.value_or(ItemSlice{0, extents.sizes[0]});
  for (;; request.descriptor = request.descriptor->fallback) {
    bind(request, extents.items_in(items), slice.has_value(), scratch);
    const PatternFindings findings = check_patterns(*request.descriptor, *this, extents, groups, device);
    if (findings.needs_fallback) continue;
    fills_written_arrays = findings.fills_written_arrays;
    if (findings.has_idle_access)
      drop_idle_access(model_of(*request.descriptor, values, extents, groups, items), arrays);
    break;
  }
  choose_variant(*request.descriptor, extents, items);
}

void Arguments::bind(const launch_request& request, std::int64_t items, bool is_slice, Scratch& scratch) {
  const kernel_descriptor& descriptor = *request.descriptor;
  const ScratchVector<const std::byte*> objects = find_objects(request, scratch);
  arrays.clear();
  nested.clear();
  values.clear();
  for (const array_path& path : descriptor.arrays) bind_array(path, objects[path.object], items);
  for (BoundArray& array : arrays) {
    if (is_slice) {
      array.overwritten_bytes = 0;
    } else if ((array.path->access & access_by_global_row) != 0) {
      fail<usage_error>(
          "{0} is an mpi::array, of which this rank has only some rows; launch with mpi::parallel_for, or capture "
          "{0}.local() for work that is one rank's alone",
          array.path->name);
    }
  }
  if (descriptor.nested.count != 0) bind_nested(descriptor);
  if (groups_ != nullptr) {
    const std::int64_t sub_groups = divide_up(groups_->size.items, device_.backend == backend::cuda ? warp_size : 1);
    groups_->dynamic_local_bytes = descriptor.groups->exchange_bytes * sub_groups;
  }
  for (const value_path& path : descriptor.values) values.push_back(value_of(path, objects[path.object]));
  if (groups_ != nullptr) {
    const std::uint64_t fixed = descriptor.groups->local_bytes, dynamic = groups_->dynamic_local_bytes;
    check_local_memory(dynamic != 0 ? round_up(fixed, local_alignment) + dynamic : fixed, device_);
  }
  resolve_overlaps();
}

void Arguments::choose_variant(const kernel_descriptor& descriptor, const Extents& extents, ItemSlice items) {
  if (are_disjoint) facts |= if_arrays_are_disjoint;
  if (descriptor.is_checked()) {
    if (footprints_lie_inside(*this, extents, items, groups_)) facts |= if_footprints_lie_inside;
    may_leave_footprints = (descriptor.first_variant_for(facts).guard & if_footprints_lie_inside) == 0;
    instrumentation = choose_instrumentation(*descriptor.checks, *this, extents, items, are_disjoint, device_);
  }
  if (!descriptor.combining.empty() && instrumentation == Instrumentation::none && may_combine()) {
    facts |= if_updates_can_wait;
    for (const update_target& table : descriptor.combining.tables)
      table_bytes.push_back(arrays[table.array].range.size());
  }
  variant = &variant_for(descriptor, device_);
}

// Under another name, an item could see a place before its own update has been applied.
bool Arguments::may_combine() const {
  return std::ranges::none_of(arrays, [&](const BoundArray& array) {
    const auto overlaps = [&](const auto& other) { return other.range.overlaps(array.range); };
    const auto is_alias = [&](const BoundArray& other) { return &other != &array && other.used() && overlaps(other); };
    return (array.access & access_is_combined) != 0 &&
           (std::ranges::any_of(arrays, is_alias) || std::ranges::any_of(nested, overlaps));
  });
}

void Arguments::bind_array(const array_path& path, const std::byte* object, std::int64_t items) {
  BoundArray& array = arrays.emplace_back();
  array.path = &path;
  array.access = path.access;
  if (object != nullptr) locate(array, object);
  if (__builtin_mul_overflow(std::size_t(path.overwritten_per_item), std::size_t(items), &array.overwritten_bytes) ||
      array.overwritten_bytes > array.range.size()) {
    fail<usage_error>(
        "the kernel would write past the end of {} on {}: it stores {} bytes for each of {} items, and the array holds "
        "{} bytes; enlarge the array or shrink the range",
        path.name, device_.id, path.overwritten_per_item, items, array.range.size());
  }
}

void Arguments::bind_nested(const kernel_descriptor& descriptor) {
  // Where each path's containers start in `nested`.
  std::vector<std::size_t> starts;
  for (const nested_path& path : descriptor.nested) {
    starts.push_back(nested.size());
    const auto add_from = [&](HostRange parent, std::int64_t stride) {
      for (std::uintptr_t address = parent.begin; address < parent.end; address += stride) {
        const auto* element = reinterpret_cast<const std::byte*>(address);
        nested.push_back({&path, elements_of(path, element), element + path.offset});
      }
    };
    if (const auto parent = static_cast<std::size_t>(path.parent); parent >= arrays.size()) {
      const std::size_t outer = parent - arrays.size();
      for (std::size_t at = starts[outer]; at < starts[outer + 1]; ++at)
        add_from(nested[at].range, descriptor.nested[outer].element_size);
    } else if (arrays[parent].buffer == nullptr) {
      add_from(arrays[parent].range, arrays[parent].path->element_size);
    } else {
      fail<usage_error>(
          "the kernel follows {} on {}, but a buffer's elements cannot refer to host memory; keep them in a "
          "std::vector",
          path.name, device_.id);
    }
  }
}

std::uint64_t Arguments::value_of(const value_path& path, const std::byte* object) {
  if (object == nullptr) return 0;
  std::uint64_t value = 0;
  const auto listed = [&] { return find_listed_array(*path.finder, object + path.offset, path.name, /*uses=*/false); };
  switch (path.kind) {
    case value_kind::bytes:
      check_not_written(path.name, object + path.offset, path.size);
      fetch_for_runtime(object + path.offset, path.size,
                        "a kernel takes a value from it; a kernel could index it instead");
      std::memcpy(&value, object + path.offset, path.size);
      return value;
    case value_kind::distance:
      check_not_written(path.name, object + path.offset, sizeof(void*));
      return load<std::uintptr_t>(object + path.offset) - load<std::uintptr_t>(object + path.origin);
    case value_kind::listed_position: return load<std::uintptr_t>(object + path.offset) - listed().begin;
    case value_kind::listed_bytes: return listed().size();
    case value_kind::local_offset: return place_local_array(load<local_handle>(object + path.offset));
    case value_kind::group_size: return groups_->size.sizes[path.offset];
    case value_kind::group_count: return groups_->count.sizes[path.offset];
    case value_kind::pass:
    case value_kind::pass_counter: break;
  }
  return 0;
}

// Copies of one local array get one place.
std::uint64_t Arguments::place_local_array(const local_handle& array) {
  if (groups_ == nullptr) return 0;
  for (const auto& [identity, offset] : local_offsets_) {
    if (identity == array.identity) return offset;
  }
  const std::uint64_t offset = round_up(groups_->dynamic_local_bytes, array.alignment);
  local_offsets_.emplace_back(array.identity, offset);
  groups_->dynamic_local_bytes = offset + array.bytes;
  return offset;
}

void Arguments::check_not_written(const char* name, const std::byte* value, std::size_t size) const {
  const auto check = [&](HostRange part, const char* array) {
    if (!part.overlaps(range_at(value, size))) return;
    fail<usage_error>(
        "the kernel reads the value {}, which lies inside {}, which it writes on {}; copy the value to a variable "
        "of its own before the launch",
        name, array, device_.id);
  };
  for_each_written_host_part(check);
  for (const BoundArray& array : arrays) {
    if (array.buffer != nullptr && array.written()) check(array.range, array.path->name);
  }
}

void Arguments::resolve_overlaps() {
  are_disjoint = true;
  for (BoundArray& written : arrays) {
    if (!written.written()) continue;
    for (const BoundArray& other : arrays) {
      if (&other == &written || !other.used() || !other.range.overlaps(written.range)) continue;
      if (other.buffer != written.buffer) {
        const bool writes_buffer = written.buffer != nullptr;
        fail<usage_error>(
            "{} points into the host's copy of the buffer {}, and the kernel writes one of them on {}; capture a "
            "subspan of the buffer instead",
            (writes_buffer ? other : written).path->name, (writes_buffer ? written : other).path->name, device_.id);
      }
      if ((written.access & access_updates_alone) != 0 && other.written()) {
        fail<usage_error>(
            "the kernel writes {1} in the middle of an update of {0}, and the two are the same memory; write {1} "
            "before "
            "or after the statement that updates {0}",
            written.path->name, other.path->name);
      }
      written.overwritten_bytes = 0;
      are_disjoint = false;
    }
  }
}

}  // namespace lambent::detail
