// Follows a descriptor's paths from the body to the memory and the values that this launch uses, and checks them.
#pragma once

#include "backends/backend.hpp"
#include "memory/buffer.hpp"
#include "support/scratch.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace lambent::detail {

// Addresses as integers, since pointers into different objects are compared.
struct HostRange {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  std::size_t size() const { return end - begin; }
  bool empty() const { return end <= begin; }
  void* data() const { return reinterpret_cast<void*>(begin); }
  HostRange intersection(HostRange other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }
  bool overlaps(HostRange other) const { return !intersection(other).empty(); }
};

struct BoundArray {
  const array_path* path;
  // A buffer's elements have host addresses too, wherever they are current, so one test finds every kind of overlap.
  HostRange range;
  Buffer* buffer = nullptr;
  // The kernel replaces so many bytes from the start and uses the array in no other way; or 0.
  std::size_t overwritten_bytes = 0;

  bool used() const { return path->access != 0 && !range.empty(); }
  bool written() const { return (path->access & access_write) != 0 && !range.empty(); }
  std::size_t offset_in_buffer() const { return range.begin - reinterpret_cast<std::uintptr_t>(buffer->host.data()); }

  // Calls visit(HostRange) for each part that the kernel may change.
  void for_each_written_part(auto&& visit) const {
    if (!written()) return;
    if (path->kind != array_kind::in_place || path->written.count == 0) return visit(range);
    for (const byte_range& part : path->written) {
      visit(HostRange{range.begin + part.offset, range.begin + part.offset + part.size});
    }
  }
};

class Arguments {
 public:
  // Throws usage_error for arguments that would give different results on different devices.
  Arguments(const launch_request& request, const Extents& extents, const Device& device, Scratch& scratch);

  ScratchVector<BoundArray> arrays;
  ScratchVector<std::uint64_t> values;
  const kernel_code* code;  // the fastest that is right for these arrays

 private:
  void bind_array(const array_path& path, const std::byte* object, std::int64_t items);
  void bind_value(const value_path& path, const std::byte* object);
  void check_not_written(const char* name, const std::byte* value, std::size_t size) const;
  bool resolve_overlaps();

  const Device& device_;
};

}  // namespace lambent::detail
