#include "foreign.hpp"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <numeric>

namespace foreign {
namespace {

struct PlainReader final : Reader {
  std::uint32_t at(Numbers numbers, std::size_t index) const override { return numbers[index] + last_of(numbers); }
};

void require(bool holds) {
  if (!holds) std::abort();
}

Numbers signalled;
volatile std::uint32_t signalled_sum;

}  // namespace

std::uint32_t sum(Numbers numbers) { return std::accumulate(numbers.begin(), numbers.end(), 0U); }

void add(Numbers numbers, std::uint32_t amount) {
  for (std::uint32_t& number : numbers) number += amount;
}

std::uint32_t sum_after(Numbers numbers, void (*work)(void*), void* state) {
  try {
    work(state);
  } catch (...) {
    return sum(numbers) + 1;
  }
  return sum(numbers);
}

Listener::Listener(Numbers numbers) : numbers_(numbers) {
  const auto write = [](void* self, const char*, std::size_t count) {
    static_cast<Listener*>(self)->overflow(0);
    return static_cast<ssize_t>(count);
  };
  file = fopencookie(this, "w", {nullptr, write, nullptr, nullptr});
  std::setvbuf(file, nullptr, _IONBF, 0);
}

Listener::~Listener() { std::fclose(file); }

Listener::int_type Listener::overflow(int_type letter) {
  heard = sum(numbers_);
  return letter;
}

const Reader& reader() {
  static const PlainReader plain;
  return plain;
}

SharedMapping::SharedMapping(std::size_t count) {
  const int file = memfd_create("shared", 0);
  require(ftruncate(file, static_cast<off_t>(count * 4)) == 0);
  for (Numbers* view : {&first, &second})
    *view = {static_cast<std::uint32_t*>(mmap(nullptr, count * 4, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)), count};
  close(file);
}

SharedMapping::~SharedMapping() {
  for (const Numbers view : {first, second}) munmap(view.data(), view.size_bytes());
}

void rotate_through_file(Numbers numbers) {
  const int file = memfd_create("numbers", 0);
  const Numbers front = numbers.first(numbers.size() / 2), back = numbers.subspan(front.size());
  require(write(file, numbers.data(), numbers.size_bytes()) > 0);
  require(pread(file, front.data(), front.size_bytes(), static_cast<off_t>(back.size_bytes())) >= 0);
  require(pread(file, back.data(), back.size_bytes(), 0) > 0);
  close(file);
}

std::uint32_t sum_in_child(Numbers numbers) {
  const pid_t child = fork();
  if (child == 0) _exit(static_cast<int>(sum(numbers) % 251));
  int status = 0;
  waitpid(child, &status, 0);
  return WEXITSTATUS(status);
}

std::uint32_t sum_in_signal_handler(Numbers numbers) {
  signalled = numbers;
  const auto before = std::signal(SIGUSR2, [](int) { signalled_sum = sum(signalled); });
  std::raise(SIGUSR2);
  std::signal(SIGUSR2, before);
  return signalled_sum;
}

}  // namespace foreign
