// Working memory for one launch. It lies on the stack unless the kernel has very many parameters.
#pragma once

#include <cstddef>
#include <memory_resource>
#include <vector>

namespace lambent::detail {

template <class T>
using ScratchVector = std::pmr::vector<T>;

class Scratch {
 public:
  // Not defaulted, so that the storage is never zeroed.
  Scratch() : resource_(storage_, sizeof storage_, std::pmr::new_delete_resource()) {}

  template <class T>
  ScratchVector<T> vector(std::size_t capacity) {
    ScratchVector<T> items(&resource_);
    items.reserve(capacity);
    return items;
  }

 private:
  std::byte storage_[8192];
  std::pmr::monotonic_buffer_resource resource_;
};

}  // namespace lambent::detail
