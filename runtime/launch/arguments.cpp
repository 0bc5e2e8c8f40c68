#include "launch/arguments.hpp"

#include "support/failure.hpp"

#include <cstring>

namespace lambent::detail {
namespace {

template <class T>
T load(const std::byte* place) {
  T value;
  std::memcpy(static_cast<void*>(&value), place, sizeof value);
  return value;
}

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

HostRange range_at(const void* first, std::size_t bytes) {
  const auto begin = reinterpret_cast<std::uintptr_t>(first);
  return {begin, begin + bytes};
}

BoundArray locate(const array_path& path, const std::byte* object) {
  if (object == nullptr) return {&path, {}};
  const std::byte* place = object + path.offset;
  switch (path.kind) {
    case array_kind::begin_end:
      return {&path, {load<std::uintptr_t>(place), load<std::uintptr_t>(object + path.extent)}};
    case array_kind::begin_count:
      return {&path, range_at(load<const void*>(place), load<std::uint64_t>(object + path.extent) * path.element_size)};
    case array_kind::begin_fixed: return {&path, range_at(load<const void*>(place), path.extent * path.element_size)};
    case array_kind::in_place: return {&path, range_at(place, path.extent)};
    case array_kind::buffer: break;
  }
  const auto handle = load<buffer_handle>(place);
  if (handle.state == nullptr) return {&path, {}};
  auto* buffer = static_cast<Buffer*>(handle.state);
  return {&path, range_at(buffer->host.data() + handle.offset, handle.bytes), buffer};
}

}  // namespace

Arguments::Arguments(const launch_request& request, const Extents& extents, const Device& device, Scratch& scratch)
    : arrays(scratch.vector<BoundArray>(request.descriptor->arrays.count)),
      values(scratch.vector<std::uint64_t>(request.descriptor->values.count)),
      device_(device) {
  const kernel_descriptor& descriptor = *request.descriptor;
  const ScratchVector<const std::byte*> objects = find_objects(request, scratch);
  for (const array_path& path : descriptor.arrays) bind_array(path, objects[path.object], extents.items);
  for (const value_path& path : descriptor.values) bind_value(path, objects[path.object]);
  const bool disjoint = resolve_overlaps();
  code = disjoint && descriptor.disjoint_code != nullptr ? descriptor.disjoint_code : descriptor.code;
}

void Arguments::bind_array(const array_path& path, const std::byte* object, std::int64_t items) {
  BoundArray& array = arrays.emplace_back(locate(path, object));
  if (__builtin_mul_overflow(path.overwritten_per_item, items, &array.overwritten_bytes) ||
      array.overwritten_bytes > array.range.size()) {
    fail<usage_error>(
        "the kernel would write past the end of {} on {}: it stores {} bytes for each of {} items, and the array holds "
        "{} bytes; enlarge the array or shrink the range",
        path.name, device_.id, path.overwritten_per_item, items, array.range.size());
  }
}

void Arguments::bind_value(const value_path& path, const std::byte* object) {
  std::uint64_t& value = values.emplace_back(0);
  if (object == nullptr) return;
  const std::byte* place = object + path.offset;
  if (path.kind == value_kind::distance) {
    check_not_written(path.name, place, sizeof(void*));
    value = load<std::uintptr_t>(place) - load<std::uintptr_t>(object + path.origin);
  } else {
    check_not_written(path.name, place, path.size);
    std::memcpy(&value, place, path.size);
  }
}

void Arguments::check_not_written(const char* name, const std::byte* value, std::size_t size) const {
  for (const BoundArray& array : arrays) {
    array.for_each_written_part([&](HostRange part) {
      if (!part.overlaps(range_at(value, size))) return;
      fail<usage_error>(
          "the kernel reads the value {}, which lies inside {}, which it writes on {}; copy the value to a variable "
          "of its own before the launch",
          name, array.path->name, device_.id);
    });
  }
}

// Returns whether no written array overlaps another array.
bool Arguments::resolve_overlaps() {
  bool disjoint = true;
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
      written.overwritten_bytes = 0;
      disjoint = false;
    }
  }
  return disjoint;
}

}  // namespace lambent::detail
