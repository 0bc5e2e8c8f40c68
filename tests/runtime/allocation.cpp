// A launch that has run before allocates nothing.
#include "support/helpers.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <new>
#include <string_view>

namespace {

thread_local bool counting_allocations = false;
int runtime_allocations = 0;

// Drivers allocate as they please, so only the runtime's own calls count.
void note_allocation(const void* caller) {
  Dl_info origin;
  if (counting_allocations && dladdr(caller, &origin) != 0) {
    runtime_allocations += std::string_view(origin.dli_fname).ends_with("liblambent.so.0") ? 1 : 0;
  }
}

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  note_allocation(__builtin_return_address(0));
  if (void* memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace {

using Allocation = OnDevice;

int allocations_of(auto&& action) {
  runtime_allocations = 0;
  counting_allocations = true;
  action();
  counting_allocations = false;
  return runtime_allocations;
}

TEST_F(Allocation, ARepeatedLaunchNeedsNone) {
  lm::buffer<int> in;
  ASSERT_GT(allocations_of([&] { in = lm::buffer<int>(counting(100)); }), 0) << "the counter sees nothing";
  std::vector<int> out(100);
  const auto launch = [&] { lm::parallel_for(queue, 100, [&](int i) { out[i] += in[i]; }); };
  launch();
  EXPECT_EQ(allocations_of(launch), 0);
  EXPECT_EQ(out[99], 198);
}

}  // namespace
