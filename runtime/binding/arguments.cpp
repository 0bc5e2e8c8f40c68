#include "binding/arguments.hpp"

#include "binding/checked_launch.hpp"
#include "binding/collapse.hpp"
#include "binding/groups.hpp"
#include "binding/host_objects.hpp"
#include "binding/listed_arrays.hpp"
#include "binding/pattern_checks.hpp"
#include "binding/reach.hpp"
#include "binding/tile_grid.hpp"
#include "support/arithmetic.hpp"
#include "support/failure.hpp"
#include "transfer/written_bytes.hpp"

namespace lambent::detail {

Arguments::Arguments(launch_request& request, const Extents& extents, GroupLayout* groups, const Device& device,
                     Scratch& scratch, const BindingOptions& options)
    : arrays(scratch.vector<BoundArray>(request.descriptor->arrays.count)),
      values(scratch.vector<std::uint64_t>(request.descriptor->values.count)),
      table_bytes(scratch.vector<std::uint64_t>(0)),
      groups_(groups),
      local_offsets_(scratch.vector<std::pair<const void*, std::uint64_t>>(0)),
      device_(device) {
  const ItemSlice items = options.slice.value_or(ItemSlice{0, extents.sizes[0]});
  for (bool leaves_views = false;;) {
    bind(request, extents, items, options, leaves_views, scratch);
    const PatternFindings findings = check_patterns(request, *this, extents, groups, device);
    if (findings.needs_fallback) {
      request.descriptor = request.descriptor->fallback;
    } else if (!findings.leaves_views || std::exchange(leaves_views, true)) {
      fills_written_arrays = findings.fills_written_arrays;
      if (findings.has_idle_access)
        drop_idle_access(model_of(*request.descriptor, values, extents, groups, items), arrays);
      break;
    }
  }
  choose_variant(*request.descriptor, extents, items);
}

void Arguments::bind(const launch_request& request, const Extents& extents, ItemSlice items,
                     const BindingOptions& options, bool leaves_views, Scratch& scratch) {
  const kernel_descriptor& descriptor = *request.descriptor;
  const HostObjects objects(descriptor, request.body, scratch);
  arrays.clear();
  values.clear();
  local_offsets_.clear();
  for (const array_path& path : descriptor.arrays) bind_array(path, objects);
  if (groups_ != nullptr) {
    const std::uint64_t exchanged = descriptor.groups->exchange_bytes;
    groups_->dynamic_local_bytes =
        exchanged != 0 ? exchanged * divide_up<std::int64_t>(groups_->size.items, device_.sub_group_size()) : 0;
  }
  for (const value_path& path : descriptor.values) values.push_back(value_of(path, objects));
  if (groups_ != nullptr) {
    const std::uint64_t fixed = descriptor.groups->local_bytes, dynamic = groups_->dynamic_local_bytes;
    check_local_memory(dynamic != 0 ? round_up(fixed, local_alignment) + dynamic : fixed, device_);
  }

  if (descriptor.dry_run != nullptr || leaves_views) {
    const Reach::Launch launch{descriptor, request.body, extents, items, groups_, device_, options, leaves_views};
    Reach reach(launch, *this, scratch);
    bind_nested(descriptor, &reach);
    if (!reach.confirm()) bind_nested(descriptor, &reach);
  } else {
    bind_nested(descriptor, nullptr);
  }

  for (BoundArray& array : arrays) check_overwritten(array, extents.items_in(items), options.slice.has_value());
  for (const value_path& path : descriptor.values) {
    if (path.kind != value_kind::bytes && path.kind != value_kind::distance) continue;
    if (const std::byte* object = objects.object_with(path.object, path.offset, path.size))
      check_not_written(path.name, range_at(object + path.offset, path.size), descriptor, extents, items);
  }
  resolve_overlaps();
}

void Arguments::choose_variant(const kernel_descriptor& descriptor, const Extents& extents, ItemSlice items) {
  if (are_disjoint) facts |= if_arrays_are_disjoint;
  const auto is_misaligned = [](const BoundArray& array) {
    return (array.access & access_is_packed) != 0 && array.first % packed_alignment != 0;
  };
  if (std::ranges::none_of(arrays, is_misaligned)) facts |= if_packed_arrays_are_aligned;
  if (descriptor.is_checked()) {
    if (footprints_lie_inside(*this, extents, items, groups_)) facts |= if_footprints_lie_inside;
    may_leave_footprints = (descriptor.first_variant_for(facts).guard & if_footprints_lie_inside) == 0;
    instrumentation = choose_instrumentation(*descriptor.checks, *this, extents, items, are_disjoint, device_);
  }
  if (!descriptor.combining.empty() && instrumentation == Instrumentation::none && may_combine()) {
    facts |= if_updates_can_wait;
    for (const update_target& table : descriptor.combining.tables) {
      const BoundArray& array = arrays[table.array];
      table_bytes.push_back(std::max(array.range.end, array.first) - array.first);
    }
  }
  if (descriptor.collapse != nullptr && may_collapse(*descriptor.collapse, *this, extents)) facts |= if_loops_collapse;
  variant = &variant_for(descriptor, device_, extents, items);
}

const kernel_variant& Arguments::variant_for(const kernel_descriptor& descriptor, const Device& device,
                                             const Extents& extents, ItemSlice items) const {
  std::uint32_t known = facts | device.traits();
  if (descriptor.product != nullptr && !suits_tensor_cores(*descriptor.product, values, extents))
    known &= ~(on_sm80 | on_sm90);
  if (device.backend == backend::host) known &= ~if_loops_collapse;
  const kernel_variant& fastest = descriptor.first_variant_for(known | if_tiles_pay);
  if (fastest.shape != variant_shape::tiles) return fastest;
  const gpu_tiles& tiles = *fastest.tile_plan;
  const Extents all = fastest.collapses() ? collapsed_extents(*descriptor.collapse, values, extents) : extents;
  const double run_bytes = tiles.run_array >= 0 ? double(arrays[tiles.run_array].range.size()) / double(all.items) : 0;
  Scratch scratch;
  const bool pays =
      extents.items_in(items) > 0 && TileGrid(tiles, {}, values, all, items, device.info, scratch).pays(run_bytes);
  return pays ? fastest : descriptor.first_variant_for(known);
}

// Under another name, an item could see a place before its own update has been applied.
bool Arguments::may_combine() const {
  return !lacks_nested && std::ranges::none_of(arrays, [&](const BoundArray& array) {
    const auto overlaps = [&](const auto& other) { return other.range.overlaps(array.range); };
    const auto is_alias = [&](const BoundArray& other) { return &other != &array && other.used() && overlaps(other); };
    return (array.access & access_is_combined) != 0 &&
           (std::ranges::any_of(arrays, is_alias) || std::ranges::any_of(nested, overlaps));
  });
}

void Arguments::bind_array(const array_path& path, const HostObjects& objects) {
  BoundArray& array = arrays.emplace_back();
  array.path = &path;
  array.access = path.access;
  const bool has_second_word =
      path.kind == array_kind::begin_end || path.kind == array_kind::begin_count || path.kind == array_kind::string;
  const std::size_t bytes = path.kind == array_kind::buffer     ? sizeof(buffer_handle)
                            : path.kind == array_kind::in_place ? 1
                                                                : sizeof(void*);
  const std::byte* object = objects.object_with(path.object, path.offset, bytes);
  if (object == nullptr || (has_second_word && objects.object_with(path.object, path.extent, sizeof(void*)) == nullptr))
    return;
  if (path.kind != array_kind::buffer) {
    array.range = elements_of(path, object);
  } else if (const auto handle = load<buffer_handle>(object + path.offset); handle.state != nullptr) {
    array.buffer = static_cast<Buffer*>(handle.state);
    array.range = range_at(array.buffer->host.data() + handle.offset, handle.bytes);
  }
  array.first = array.range.begin;
}

void Arguments::check_overwritten(BoundArray& array, std::int64_t items, bool is_slice) const {
  const array_path& path = *array.path;
  if (!is_slice && (path.access & access_by_global_row) != 0) {
    fail<usage_error>(
        "{0} is an mpi::array, of which this rank has only some rows; launch with mpi::parallel_for, or capture "
        "{0}.local() for work that is one rank's alone",
        path.name);
  }
  if (__builtin_mul_overflow(std::size_t(path.overwritten_per_item), std::size_t(items), &array.overwritten_bytes) ||
      array.overwritten_bytes > array.range.size()) {
    fail<usage_error>(
        "the kernel would write past the end of {} on {}: it stores {} bytes for each of {} items, and the array holds "
        "{} bytes; enlarge the array or shrink the range",
        path.name, device_.id, path.overwritten_per_item, items, array.range.size());
  }
  if (is_slice) array.overwritten_bytes = 0;
}

void Arguments::bind_nested(const kernel_descriptor& descriptor, const Reach* reach) {
  nested.clear();
  lacks_nested = false;
  // Where each path's containers start in `nested`.
  std::vector<std::size_t> starts;
  for (const nested_path& path : descriptor.nested) {
    starts.push_back(nested.size());
    const auto add = [&](const std::byte* element, HostRange reached) {
      const HostRange declared = elements_of(path, element);
      const bool is_pointer = path.kind == array_kind::pointer && !reached.empty();
      if (is_pointer && declared.begin == 0)
        fail<usage_error>("the kernel follows {}, which is a null pointer", path.name);
      nested.push_back({&path, declared.begin, is_pointer ? reached : declared, element + path.offset});
    };
    const auto add_from = [&](HostRange parent, std::int64_t stride) {
      for (std::uintptr_t address = parent.begin; address < parent.end; address += stride)
        add(reinterpret_cast<const std::byte*>(address), {});
    };
    const auto parent = static_cast<std::size_t>(path.parent);
    if (parent < arrays.size() && arrays[parent].buffer != nullptr) {
      fail<usage_error>(
          "the kernel follows {} on {}, but a buffer's elements cannot refer to host memory; keep them in a "
          "std::vector",
          path.name, device_.id);
    } else if ((path.access & access_is_found_by_dry_run) != 0) {
      const std::vector<FoundSlot>* found = reach->slots_of(path);
      lacks_nested |= found == nullptr;
      for (const auto& [slot, reached] : found != nullptr ? std::span(*found) : std::span<const FoundSlot>())
        add(slot - path.offset, reached);
    } else if (parent >= arrays.size()) {
      const std::size_t outer = parent - arrays.size();
      for (std::size_t at = starts[outer]; at < starts[outer + 1]; ++at)
        add_from(nested[at].range, descriptor.nested[outer].element_size);
    } else if (arrays[parent].is_estimate) {
      lacks_nested = true;
    } else {
      add_from(arrays[parent].range, arrays[parent].path->element_size);
    }
  }
}

std::uint64_t Arguments::value_of(const value_path& path, const HostObjects& objects) {
  const std::byte* object =
      objects.object_with(path.object, path.offset, path.kind == value_kind::bytes ? path.size : sizeof(void*));
  if (object == nullptr) return 0;
  const std::byte* place = object + path.offset;
  const auto listed = [&] { return find_listed_array(*path.finder, place, path.name, /*uses=*/false); };
  switch (path.kind) {
    case value_kind::bytes: return read_value(place, path.size);
    case value_kind::distance:
      return objects.object_with(path.object, path.origin, sizeof(void*)) != nullptr
                 ? read_value(place) - read_value(object + path.origin)
                 : 0;
    case value_kind::is_set: return read_value(place) != 0 ? 1 : 0;
    case value_kind::listed_position: return read_value(place) - listed().begin;
    case value_kind::listed_bytes: return listed().size();
    case value_kind::local_offset: return place_local_array(load<local_handle>(place));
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

void Arguments::check_not_written(const char* name, HostRange value, const kernel_descriptor& descriptor,
                                  const Extents& extents, ItemSlice items) const {
  const auto refuse = [&](const char* array) {
    fail<usage_error>(
        "the kernel reads the value {}, which lies inside {}, which it writes on {}; copy the value to a variable "
        "of its own before the launch",
        name, array, device_.id);
  };
  for (const BoundArray& array : arrays) {
    array.for_each_written_part([&](HostRange part) {
      if (array.is_estimate || !part.overlaps(value)) return;
      WrittenBytes written;
      const bool is_known = descriptor.patterns.count != 0 &&
                            written.add(model_of(descriptor, values, extents, groups_, items),
                                        static_cast<std::uint32_t>(&array - arrays.begin()), array.first);
      if (!is_known || written.touches(value)) refuse(array.path->name);
    });
  }
  for (const NestedArray& array : nested) {
    if ((array.path->access & access_write) != 0 && array.range.overlaps(value)) refuse(array.path->name);
  }
}

void Arguments::resolve_overlaps() {
  are_disjoint = true;
  for (BoundArray& written : arrays) {
    if (!written.written()) continue;
    for (const BoundArray& other : arrays) {
      if (&other == &written || !other.used() || !other.range.overlaps(written.range)) continue;
      if (other.buffer != written.buffer && !written.is_estimate && !other.is_estimate) {
        const bool writes_buffer = written.buffer != nullptr;
        fail<usage_error>(
            "{} points into the host's copy of the buffer {}, and the kernel writes one of them on {}; capture a "
            "subspan of the buffer instead",
            (writes_buffer ? other : written).path->name, (writes_buffer ? written : other).path->name, device_.id);
      }
      if ((written.access & access_updates_alone) != 0 && other.written() && !written.is_estimate &&
          !other.is_estimate) {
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
