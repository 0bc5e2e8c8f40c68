// Working memory for one launch. It lies on the stack unless the kernel has very many parameters.
#pragma once

#include <cstddef>
#include <functional>
#include <new>
#include <vector>

namespace lambent::detail {

// Not std::pmr, which would add a virtual call to each of a launch's many small vectors.
class Scratch {
 public:
  template <class T>
  struct Allocator {
    static_assert(alignof(T) <= alignof(std::max_align_t));
    using value_type = T;

    T* allocate(std::size_t count) { return static_cast<T*>(scratch->take(count * sizeof(T))); }
    void deallocate(T* items, std::size_t /*count*/) { scratch->release(static_cast<void*>(items)); }
    bool operator==(const Allocator&) const = default;

    Scratch* scratch;
  };

  // Not defaulted, so that the storage is never zeroed.
  Scratch() : next_(storage_) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  template <class T>
  std::vector<T, Allocator<T>> vector(std::size_t capacity) {
    std::vector<T, Allocator<T>> items(Allocator<T>{this});
    items.reserve(capacity);
    return items;
  }

 private:
  void* take(std::size_t bytes) {
    if (bytes >= static_cast<std::size_t>(std::end(storage_) - next_)) return ::operator new(bytes);
    std::byte* taken = next_;
    next_ += bytes + -bytes % alignof(std::max_align_t);
    return taken;
  }

  void release(void* memory) {
    const std::less<void*> before;
    if (before(memory, storage_) || !before(memory, std::end(storage_))) ::operator delete(memory);
  }

  alignas(std::max_align_t) std::byte storage_[8192];
  std::byte* next_;
};

template <class T>
using ScratchVector = std::vector<T, Scratch::Allocator<T>>;

}  // namespace lambent::detail
