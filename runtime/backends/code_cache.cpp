#include "backends/code_cache.hpp"

#include "observe/trace.hpp"

#include <chrono>
#include <cstdlib>
#include <mutex>

// The C library's, which libc++'s <cxxabi.h> does not declare.
extern "C" int __cxa_atexit(void (*handler)(void*), void* argument, void* library) noexcept;

namespace lambent::detail {
namespace {

std::mutex loading_code;
std::atomic<bool> is_exiting = false;

}  // namespace

LoadedKernel& CodeCache::load(const kernel_descriptor& descriptor, const kernel_variant& variant, Device& device) {
  const std::lock_guard lock(loading_code);
  if (LoadedKernel* kernel = find(variant, device)) return *kernel;
  const Activity build("compile", nullptr);
  const auto start = std::chrono::steady_clock::now();
  std::unique_ptr<LoadedKernel> kernel = device.load(descriptor, variant);
  kernel->facts.compile_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  trace_build(build, kernel->facts.compile_seconds);
  if (first(variant) == nullptr) {
    // dlclose runs only the first of these. exit runs the second before it, and other threads may then still launch.
    __cxa_atexit(unload, static_cast<void*>(variant.runtime_state), descriptor.owner);
    std::atexit([] { is_exiting = true; });
  }
  auto* entry = new Entry{&device, std::move(kernel), first(variant)};
  std::atomic_ref(*variant.runtime_state).store(entry, std::memory_order_release);
  return *entry->kernel;
}

void CodeCache::unload(void* runtime_state) {
  if (is_exiting) return;
  const auto* entry = static_cast<const Entry*>(std::exchange(*static_cast<void**>(runtime_state), nullptr));
  while (entry != nullptr) delete std::exchange(entry, entry->next);
}

}  // namespace lambent::detail
