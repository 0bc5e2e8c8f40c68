// How a recording keeps a kernel's body.
#pragma once

#include <cstddef>
#include <new>
#include <type_traits>

namespace lambent::detail {

// Without functions, the body is copied as bytes.
struct body_copier {
  std::size_t size;
  std::size_t alignment;
  bool is_trivial;
  void (*copy)(void* to, const void* from) noexcept = nullptr;
  void (*destroy)(void* body) noexcept = nullptr;
};

// Every launch names this, so it must compile for any body. A copy constructor that may throw, such as that of a
// std::vector<std::unique_ptr<T>>, can fail to compile although it is declared, and is therefore left alone.
template <class Body>
inline constexpr body_copier copier_of = [] {
  body_copier copier{sizeof(Body), alignof(Body), std::is_trivially_copyable_v<Body>};
  if constexpr (!std::is_trivially_copyable_v<Body> && std::is_nothrow_copy_constructible_v<Body>) {
    copier.copy = [](void* to, const void* from) noexcept { ::new (to) Body(*static_cast<const Body*>(from)); };
    copier.destroy = [](void* body) noexcept { static_cast<Body*>(body)->~Body(); };
  }
  return copier;
}();

}  // namespace lambent::detail
