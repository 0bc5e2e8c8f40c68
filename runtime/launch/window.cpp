#include "launch/window.hpp"

namespace lambent::detail {

// A window starts as far past a multiple of the alignment as it does on the host. For a hand-written kernel it starts
// its memory, as it would in hand-written host code.
Window::Window(const Reach& reach, const Region& region, ItemSlice items, Scratch& scratch)
    : region(region),
      use(reach.use_of(region, items, scratch)),
      arguments_(reach.arguments),
      range_(use.touched.empty() ? HostRange{region.range.begin, region.range.begin} : use.hull()),
      padding_(reach.call.request.hand_written == nullptr ? range_.begin % alignment : 0) {}

void Window::place(DeviceAddress memory, std::span<DeviceAddress> addresses, HostCopies& copies) const {
  // An array that starts before the window gets a negative offset, modulo 2^64.
  const auto address_of = [&](std::uintptr_t host_address) {
    return memory + (padding_ + host_address - range_.begin);
  };

  for (std::size_t index = 0; index < addresses.size(); ++index) {
    // An array that is empty or only measured still gets its place among the others, if it has one.
    const BoundArray& array = arguments_.arrays[index];
    const std::uintptr_t first = array.range.begin;
    const bool follows = first == region.range.end && !array.used() && addresses[index].memory == nullptr;
    if (array.buffer == nullptr && first >= region.range.begin && (first < region.range.end || follows)) {
      addresses[index] = address_of(first);
    }
  }

  for (const auto& [range, name] : use.written) {
    copies.downloads.push_back({range, address_of(range.begin), {name, "the kernel writes it"}});
  }
  // An overwritten array overlaps no other, so it is alone in its region.
  if (region.first->overwritten_bytes != 0) return;
  const bool is_read = (region.first->path->access & access_read) != 0;
  for (const auto& [range, name] : use.touched) {
    copies.uploads.push_back({range,
                              address_of(range.begin),
                              {name, is_read ? "the kernel reads it" : "the kernel may leave some of it unwritten"}});
  }
}

}  // namespace lambent::detail
