// Uses of an array by code that g++ compiles, and that therefore has no checks.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <ostream>
#include <span>

namespace foreign {

using Numbers = std::span<std::uint32_t>;

std::uint32_t sum(Numbers numbers);
void add(Numbers numbers, std::uint32_t amount);

// Sums the numbers once `work` has returned or thrown.
std::uint32_t sum_after(Numbers numbers, void (*work)(void*), void* state);

// Sums the numbers whenever something is printed to it.
class Listener : public std::streambuf {
 public:
  explicit Listener(Numbers numbers);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() override;

  std::uint32_t heard = 0;
  std::FILE* file;
  std::ostream stream{this};

 private:
  int_type overflow(int_type letter) override;

  Numbers numbers_;
};

struct Reader {
  virtual ~Reader() = default;
  virtual std::uint32_t at(Numbers numbers, std::size_t index) const = 0;
};

const Reader& reader();

// The linker takes this file's copy.
[[gnu::noinline]] inline std::uint32_t last_of(Numbers numbers) { return numbers.back(); }

// The same memory at two addresses.
class SharedMapping {
 public:
  explicit SharedMapping(std::size_t count);
  SharedMapping(const SharedMapping&) = delete;
  SharedMapping& operator=(const SharedMapping&) = delete;
  ~SharedMapping();

  Numbers first, second;
};

// Through a file, and back with the halves exchanged.
void rotate_through_file(Numbers numbers);
std::uint32_t sum_in_child(Numbers numbers);
std::uint32_t sum_in_signal_handler(Numbers numbers);

}  // namespace foreign
