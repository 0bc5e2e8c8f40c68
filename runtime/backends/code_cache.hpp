// Keeps what each device has loaded for a kernel, in a list that hangs from kernel_code::runtime_state.
#pragma once

#include "backends/backend.hpp"
#include "trace.hpp"

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>

namespace lambent::detail {

// Entries are never changed or removed, so a launch reads the list without a lock.
class CodeCache {
 public:
  static LoadedKernel& find_or_load(const kernel_descriptor& descriptor, const kernel_code& code, Device& device) {
    if (LoadedKernel* kernel = find(code, device)) return *kernel;
    const std::lock_guard lock(loading_);
    if (LoadedKernel* kernel = find(code, device)) return *kernel;
    const Activity build("compile", nullptr);
    const auto start = std::chrono::steady_clock::now();
    std::unique_ptr<LoadedKernel> kernel = device.load(descriptor, code);
    kernel->facts.compile_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    trace_build(build, kernel->facts.compile_seconds);
    auto* entry = new Entry{&device, std::move(kernel), first(code)};
    std::atomic_ref(*code.runtime_state).store(entry, std::memory_order_release);
    return *entry->kernel;
  }

 private:
  struct Entry {
    const Device* device;
    std::unique_ptr<LoadedKernel> kernel;
    const Entry* next;
  };

  static const Entry* first(const kernel_code& code) {
    return static_cast<const Entry*>(std::atomic_ref(*code.runtime_state).load(std::memory_order_acquire));
  }

  static LoadedKernel* find(const kernel_code& code, const Device& device) {
    for (const Entry* entry = first(code); entry != nullptr; entry = entry->next) {
      if (entry->device == &device) return entry->kernel.get();
    }
    return nullptr;
  }

  static inline std::mutex loading_;
};

}  // namespace lambent::detail
