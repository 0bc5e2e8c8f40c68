// The names through which the headers speak to the compiler plugin. lambent-c++ defines __LAMBENT__, and with
// --check also __LAMBENT_CHECK__.
#pragma once

#include <lambent/detail/descriptor.hpp>
#include <lambent/detail/linkage.hpp>
#include <lambent/detail/targets.hpp>

#include <cstddef>

namespace lambent::detail {

// Builds a lambent::item.
struct item_access {
  template <class Item, class... Id>
  static Item on_device(Id... id) {
    return Item::on_device(id...);
  }
  template <class Item>
  static Item on_host(const auto& place) {
    return Item(place);
  }
};

#if defined(__LAMBENT__) && defined(__LAMBENT_CHECK__)
// In a kernel, stops the item if the index is outside the size. `dimension` is a constant, and -1 for the only one.
extern "C" inline void lambent_subscript(const void* /*element*/, std::size_t /*index*/, std::size_t /*size*/,
                                         int /*dimension*/) noexcept {}
#define LAMBENT_SUBSCRIPT(...) ::lambent::detail::lambent_subscript(__VA_ARGS__)
#else
#define LAMBENT_SUBSCRIPT(...) static_cast<void>(0)
#endif

#ifdef __LAMBENT__
inline namespace LAMBENT_LAUNCH_NAMESPACE {

// Each instantiation is one kernel. Body may be const; there are one to three integer indices.
template <class Body, class... Index>
[[LAMBENT_ENTRY]] void kernel_entry(Body& body, Index... index) {
  body(static_cast<Index>(index)...);
}

// The same over an nd_range. The ids are the group's in each dimension, then the item's within the group.
template <class Body, class Item, class... Id>
[[LAMBENT_ENTRY]] void group_entry(Body& body, Id... id) {
  Item item = item_access::on_device<Item>(id...);
  body(item);
}

// Has no definition: the plugin replaces each call with the address of the entry's descriptor.
extern "C" const kernel_descriptor* lambent_descriptor_of(void (*entry)()) noexcept;

template <class Body, class... Index>
const kernel_descriptor* descriptor_of() {
  return lambent_descriptor_of(reinterpret_cast<void (*)()>(&kernel_entry<Body, Index...>));
}

template <class Body, class Item, class... Id>
const kernel_descriptor* group_descriptor_of() {
  return lambent_descriptor_of(reinterpret_cast<void (*)()>(&group_entry<Body, Item, Id...>));
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
#endif

struct buffer_state;

// What every lambent::buffer holds. In a kernel, `state` is the address of the handle's first byte and `offset` is 0.
struct buffer_handle {
  buffer_state* state;
  std::size_t offset;
  std::size_t bytes;
};

// What every lambent::local_array holds. In a kernel, `identity` is the address of its elements.
struct local_handle {
  void* identity;
  std::size_t bytes;
  std::size_t alignment;
};

// A buffer touches its state only through these, so that the plugin can replace them: in a kernel the first two do
// nothing and the third returns its argument.
extern "C" {
void lambent_buffer_retain(buffer_state* state) noexcept;
void lambent_buffer_release(buffer_state* state) noexcept;
void* lambent_buffer_elements(buffer_state* state);
}

}  // namespace lambent::detail
