// Follows a descriptor's paths through the host's memory.
#pragma once

#include "support/host_range.hpp"
#include "support/scratch.hpp"

#include <lambent/detail/descriptor.hpp>

namespace lambent::detail {

class HostObjects {
 public:
  HostObjects(const kernel_descriptor& descriptor, const void* body, Scratch& scratch);

  // Null when the way to it is, as with an empty std::optional, or if it may dangle and those of its bytes are no
  // memory. The kernel then cannot be using them.
  const std::byte* object_with(std::int64_t number, std::int64_t offset, std::size_t bytes) const {
    const std::byte* object = objects_[number];
    return object != nullptr && (paths_[number].may_dangle == 0 || is_readable(object + offset, bytes)) ? object
                                                                                                        : nullptr;
  }

 private:
  bool is_readable(const std::byte* first, std::size_t bytes) const;

  const table<object_path>& paths_;
  ScratchVector<const std::byte*> objects_;
  mutable std::uintptr_t last_readable_page_ = 0;
};

// Up to 8 bytes, brought back from a device if need be. They may be those of an object that dangles.
std::uint64_t read_value(const std::byte* place, std::size_t bytes = sizeof(std::uint64_t));

// For an array_path or a nested_path. That of a pointer is empty, and begins where it points.
HostRange elements_of(const array_path& path, const std::byte* object);
HostRange elements_of(const nested_path& path, const std::byte* element);

}  // namespace lambent::detail
