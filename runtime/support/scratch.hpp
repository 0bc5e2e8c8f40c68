// Working memory for one launch. It lies on the stack unless the kernel has very many parameters.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace lambent::detail {

template <class T>
class ScratchVector;

// Nothing is given back before the end.
class Scratch {
 public:
  // Not defaulted, so that the storage is never zeroed.
  Scratch() : next_(storage_) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  template <class T>
  ScratchVector<T> vector(std::size_t capacity) {
    return {*this, capacity};
  }

  template <class T>
  T* take(std::size_t count) {
    static_assert(alignof(T) <= alignof(std::max_align_t));
    const std::size_t bytes = count * sizeof(T);  // NOLINT(bugprone-sizeof-expression)
    if (bytes > static_cast<std::size_t>(std::end(storage_) - next_)) return static_cast<T*>(take_from_heap(bytes));
    return reinterpret_cast<T*>(std::exchange(next_, next_ + bytes + -bytes % alignof(std::max_align_t)));
  }

 private:
  [[gnu::noinline, gnu::cold]] void* take_from_heap(std::size_t bytes) { return overflow_.emplace_back(bytes).data(); }

  alignas(std::max_align_t) std::byte storage_[8192];
  std::byte* next_;
  std::vector<std::vector<std::byte>> overflow_;
};

// A launch makes a dozen short vectors. Unlike std::vector, this is small enough to be inlined.
template <class T>
class ScratchVector {
 public:
  ScratchVector(Scratch& scratch, std::size_t capacity)
      : scratch_(scratch), items_(scratch.take<T>(capacity)), capacity_(capacity) {}
  ScratchVector(ScratchVector&& other) noexcept
      : scratch_(other.scratch_),
        items_(other.items_),
        size_(std::exchange(other.size_, 0)),
        capacity_(std::exchange(other.capacity_, 0)) {}
  ScratchVector& operator=(ScratchVector&&) = delete;
  ~ScratchVector() { clear(); }

  T* data() { return items_; }
  const T* data() const { return items_; }
  T* begin() { return items_; }
  const T* begin() const { return items_; }
  T* end() { return items_ + size_; }
  const T* end() const { return items_ + size_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](std::size_t index) { return items_[index]; }
  const T& operator[](std::size_t index) const { return items_[index]; }
  T& back() { return items_[size_ - 1]; }

  // The arguments must not lie in this vector.
  template <class... Argument>
  T& emplace_back(Argument&&... argument) {
    if (size_ == capacity_) grow();
    T& item = *std::construct_at(end(), std::forward<Argument>(argument)...);
    ++size_;
    return item;
  }
  void push_back(T item) { emplace_back(std::move(item)); }
  void resize(std::size_t size) {
    while (size_ < size) emplace_back();
    std::destroy(items_ + size, end());
    size_ = size;
  }
  void clear() { std::destroy_n(items_, std::exchange(size_, 0)); }

 private:
  [[gnu::noinline, gnu::cold]] void grow() {
    const std::size_t capacity = std::max<std::size_t>(2 * capacity_, 4);
    T* items = scratch_.take<T>(capacity);
    std::uninitialized_move(begin(), end(), items);
    std::destroy(begin(), end());
    items_ = items;
    capacity_ = capacity;
  }

  Scratch& scratch_;
  T* items_;
  std::size_t size_ = 0;
  std::size_t capacity_;
};

}  // namespace lambent::detail
