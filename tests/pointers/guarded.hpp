#pragma once

#include "support/helpers.hpp"

#include <sys/mman.h>

#include <cstring>
#include <span>

// Whole pages between two that no one may touch.
template <class T>
class Guarded {
 public:
  static constexpr std::size_t page = 4096;

  explicit Guarded(std::size_t pages = 1) : bytes_(pages * page) {
    mapping_ = static_cast<char*>(mmap(nullptr, bytes_ + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(mapping_ + page, bytes_, PROT_READ | PROT_WRITE);
  }
  Guarded(const Guarded&) = delete;
  Guarded& operator=(const Guarded&) = delete;
  ~Guarded() { munmap(mapping_, bytes_ + 2 * page); }

  int size() const { return static_cast<int>(bytes_ / sizeof(T)); }
  T* data() const { return reinterpret_cast<T*>(mapping_ + page); }
  T* begin() const { return data(); }
  T* end() const { return data() + size(); }
  T& operator[](int index) const { return data()[index]; }
  // Not null, and no memory either.
  T* forbidden() const { return reinterpret_cast<T*>(mapping_); }
  std::vector<T> copy() const { return {begin(), end()}; }

 private:
  std::size_t bytes_;
  char* mapping_;
};

class Pointers : public OnDevice {
 protected:
  // The loop's answer, from the same start: `arrays` are all that the body changes.
  template <class... Array>
  void expect_as_loop(int count, const auto& body, Array&... arrays) const {
    const auto contents = [&] { return std::tuple(std::vector(std::begin(arrays), std::end(arrays))...); };
    const auto before = contents();
    for (int i = 0; i < count; ++i) body(i);
    const auto wanted = contents();
    std::apply([&](const auto&... old) { (std::copy(old.begin(), old.end(), std::begin(arrays)), ...); }, before);
    on_the_device([&] { lm::parallel_for(queue, count, body); });
    EXPECT_EQ(contents(), wanted);
    EXPECT_NE(before, wanted);
  }

  // And not on `cpu` in its place.
  void on_the_device(const auto& work) const {
    const std::uint64_t before = queue.stats().launches;
    work();
    EXPECT_GT(queue.stats().launches, before);
  }
};
