// The names through which the headers speak to the compiler plugin. lambent-c++ defines __LAMBENT__.
#pragma once

#include <lambent/detail/descriptor.hpp>

#include <cstddef>

namespace lambent::detail {

#ifdef __LAMBENT__
// Each instantiation is one kernel. Body may be const; there are one to three integer indices.
template <class Body, class... Index>
[[clang::annotate("lambent.entry")]] void kernel_entry(Body& body, Index... index) {
  body(static_cast<Index>(index)...);
}

// Has no definition: the plugin replaces each call with the address of the entry's descriptor.
extern "C" const kernel_descriptor* lambent_descriptor_of(void (*entry)()) noexcept;

template <class Body, class... Index>
const kernel_descriptor* descriptor_of() {
  return lambent_descriptor_of(reinterpret_cast<void (*)()>(&kernel_entry<Body, Index...>));
}
#endif

struct buffer_state;

// What every lambent::buffer holds. In a kernel, `state` is the address of the handle's first byte and `offset` is 0.
struct buffer_handle {
  buffer_state* state;
  std::size_t offset;
  std::size_t bytes;
};

// A buffer touches its state only through these, so that the plugin can replace them: in a kernel the first two do
// nothing and the third returns its argument.
extern "C" {
void lambent_buffer_retain(buffer_state* state) noexcept;
void lambent_buffer_release(buffer_state* state) noexcept;
void* lambent_buffer_elements(buffer_state* state);
}

}  // namespace lambent::detail
