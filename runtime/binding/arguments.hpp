// Follows a descriptor's paths from the body to the memory and the values that this launch uses, and checks them.
#pragma once

#include "backends/backend.hpp"
#include "memory/buffer.hpp"
#include "support/host_range.hpp"
#include "support/scratch.hpp"

#include <cstddef>
#include <cstdint>

namespace lambent::detail {

struct BoundArray {
  const array_path* path = nullptr;
  std::uintptr_t first =
      0;  // what the kernel takes for its address; a pointer need not point to the start of its range
  // A buffer's elements have host addresses too, wherever they are current, so one test finds every kind of overlap.
  HostRange range;
  Buffer* buffer = nullptr;
  // The kernel replaces so many bytes from the start and uses the array in no other way; or 0.
  std::size_t overwritten_bytes = 0;

  std::uint32_t access = 0;  // the path's, less what no item of this launch does
  // The range is a bound, and may be far larger than the array. Only on a device that works in the host's memory.
  bool is_estimate = false;

  bool used() const { return (access & (access_read | access_write)) != 0 && !range.empty(); }
  bool written() const { return (access & access_write) != 0 && !range.empty(); }
  bool is_view() const {
    return (path->kind == array_kind::begin_count || path->kind == array_kind::begin_fixed) &&
           (access & access_is_on_heap) == 0;
  }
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

// One container in an element of another array.
struct NestedArray {
  const nested_path* path;
  std::uintptr_t first;  // as in BoundArray
  HostRange range;
  const std::byte* slot;  // where its pointers are
};

struct BindingOptions {
  std::optional<ItemSlice> slice = {};   // one rank's rows of an MPI launch
  const void* return_address = nullptr;  // as in KernelCall
  bool is_for_choice = false;            // of a device, which needs sizes
  bool is_shared = false;                // with other devices, which may have their own memory
  bool has_been_chosen = false;          // after such a binding
  // Where a probe can run, and the function of a higher floor that launches one.
  Queue* queue = nullptr;
  void (*launch_probe)(Queue&, const kernel_descriptor& probe, const void* body, const Extents&,
                       const void* return_address) = nullptr;
};

class HostObjects;
class Reach;

class Arguments {
 public:
  // Throws usage_error for arguments that would give different results on different devices.
  // With an nd_range, it also lays out the groups' dynamic local memory.
  // If the kernel's code would be wrong for them, the request gets its fallback.
  Arguments(launch_request& request, const Extents& extents, GroupLayout* groups, const Device& device,
            Scratch& scratch, const BindingOptions& options = {});

  ScratchVector<BoundArray> arrays;
  std::vector<NestedArray> nested;
  ScratchVector<std::uint64_t> values;
  ScratchVector<std::uint64_t> table_bytes;
  const kernel_variant* variant = nullptr;  // the fastest that is right for these arrays on the device
  Instrumentation instrumentation = Instrumentation::none;
  std::uint32_t facts = 0;            // the bits of a variant's guard that are about the launch, and hold
  bool are_disjoint = true;           // no written array overlaps another array
  bool fills_written_arrays = false;  // on a device with its own memory: see PatternFindings
  bool lacks_nested = false;          // that a launch in the host's memory has not needed to find
  bool awaits_probe = false;          // in a binding for the choice: it has estimates, which the GPU can settle
  bool may_leave_footprints =
      false;  // a checked kernel, whose arithmetic may overflow, is not proved to stay in bounds

  const kernel_variant& variant_for(const kernel_descriptor& descriptor, const Device& device, const Extents& extents,
                                    ItemSlice items) const;

  bool has_estimates() const { return lacks_nested || std::ranges::any_of(arrays, &BoundArray::is_estimate); }

  void fill_in(KernelCall& call) const {
    call.variant = variant;
    call.instrumentation = instrumentation;
    call.values = values;
    call.table_bytes = table_bytes;
  }

  // Calls visit(HostRange, name) for each part of a host array, nested or not, that the kernel may change.
  void for_each_written_host_part(auto&& visit) const {
    for (const BoundArray& array : arrays) {
      if (array.buffer == nullptr) array.for_each_written_part([&](HostRange part) { visit(part, array.path->name); });
    }
    for (const NestedArray& array : nested) {
      if ((array.path->access & access_write) != 0 && !array.range.empty()) visit(array.range, array.path->name);
    }
  }

 private:
  void bind(const launch_request& request, const Extents& extents, ItemSlice items, const BindingOptions& options,
            bool leaves_views, Scratch& scratch);
  void choose_variant(const kernel_descriptor& descriptor, const Extents& extents, ItemSlice items);
  void bind_array(const array_path& path, const HostObjects& objects);
  void check_overwritten(BoundArray& array, std::int64_t items, bool is_slice) const;
  void bind_nested(const kernel_descriptor& descriptor, const Reach* reach);
  std::uint64_t value_of(const value_path& path, const HostObjects& objects);
  std::uint64_t place_local_array(const local_handle& array);
  void check_not_written(const char* name, HostRange value, const kernel_descriptor& descriptor, const Extents& extents,
                         ItemSlice items) const;
  void resolve_overlaps();
  bool may_combine() const;

  GroupLayout* groups_;
  ScratchVector<std::pair<const void*, std::uint64_t>> local_offsets_;
  const Device& device_;
};

}  // namespace lambent::detail
