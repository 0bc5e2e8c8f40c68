#include "binding/host_objects.hpp"

#include "binding/listed_arrays.hpp"
#include "residency/table.hpp"
#include "support/arithmetic.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

namespace lambent::detail {
namespace {

constexpr std::uintptr_t smallest_page = 4096;

// The kernel reads the new signal mask before it refuses the nonsense of what to do with it.
bool is_readable_page(std::uintptr_t page) {
  const int saved = errno;
  syscall(SYS_rt_sigprocmask, -1, page, nullptr, sizeof(std::uint64_t));
  return std::exchange(errno, saved) != EFAULT && page != 0;
}

HostRange find_elements(const auto& path, const std::byte* object, auto&& word_at) {
  const std::byte* place = object + path.offset;
  const auto counted = [&](std::uint64_t count) {
    const std::uintptr_t first = word_at(place);
    return HostRange{first, first + count * path.element_size};
  };
  switch (path.kind) {
    case array_kind::begin_end: return {word_at(place), word_at(object + path.extent)};
    case array_kind::begin_count: return counted(word_at(object + path.extent));
    case array_kind::string: return counted(word_at(object + path.extent) + 1);
    case array_kind::begin_fixed: return counted(path.extent);
    case array_kind::pointer: return counted(0);
    case array_kind::in_place: return range_at(place, path.extent);
    case array_kind::listed:
      return find_listed_array(*path.finder, place, path.name, (path.access & (access_read | access_write)) != 0);
    default: return {};
  }
}

}  // namespace

HostObjects::HostObjects(const kernel_descriptor& descriptor, const void* body, Scratch& scratch)
    : paths_(descriptor.objects), objects_(scratch.vector<const std::byte*>(paths_.count + 1)) {
  objects_.push_back(static_cast<const std::byte*>(body));
  for (std::uint64_t index = 1; index < paths_.count; ++index) {
    const object_path& path = paths_[index];
    if (path.global != nullptr || path.parent < 0) {
      objects_.push_back(static_cast<const std::byte*>(path.global));
    } else {
      const std::byte* parent = object_with(path.parent, path.offset, sizeof(void*));
      objects_.push_back(parent != nullptr ? reinterpret_cast<const std::byte*>(read_value(parent + path.offset))
                                           : nullptr);
    }
  }
}

bool HostObjects::is_readable(const std::byte* first, std::size_t bytes) const {
  const HostRange range = range_at(first, bytes);
  for (std::uintptr_t page = round_down(range.begin, smallest_page); page < range.end; page += smallest_page) {
    if ((page == 0 || page != last_readable_page_) && !is_readable_page(page)) return false;
    last_readable_page_ = page;
  }
  return !range.empty();
}

__attribute__((no_sanitize("address", "thread"))) std::uint64_t read_value(const std::byte* place, std::size_t bytes) {
  fetch_for_runtime(place, bytes, "a kernel takes a value from it; a kernel could index it instead");
  // With no call of memcpy, which a sanitizer in the user's program would watch.
  std::uint64_t value = 0;
  switch (bytes) {
    case 1: __builtin_memcpy(&value, place, 1); break;
    case 2: __builtin_memcpy(&value, place, 2); break;
    case 4: __builtin_memcpy(&value, place, 4); break;
    default: __builtin_memcpy(&value, place, 8);
  }
  return value;
}

HostRange elements_of(const array_path& path, const std::byte* object) {
  return find_elements(path, object, [](const std::byte* place) { return read_value(place); });
}

// No kernel writes a container, but one that only copies a raw pointer may.
HostRange elements_of(const nested_path& path, const std::byte* element) {
  return find_elements(path, element, [&](const std::byte* place) {
    return path.kind == array_kind::pointer ? read_value(place) : load<std::uint64_t>(place);
  });
}

}  // namespace lambent::detail
