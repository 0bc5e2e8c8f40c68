// Keeps what each device has loaded for a kernel, in a list that hangs from kernel_variant::runtime_state.
#pragma once

#include "backends/backend.hpp"

#include <atomic>
#include <memory>

namespace lambent::detail {

// Entries never change, and go only with the shared library that has the kernel, so a launch reads the list without a
// lock.
class CodeCache {
 public:
  static LoadedKernel& find_or_load(const kernel_descriptor& descriptor, const kernel_variant& variant,
                                    Device& device) {
    LoadedKernel* kernel = find(variant, device);
    return kernel != nullptr ? *kernel : load(descriptor, variant, device);
  }

 private:
  struct Entry {
    const Device* device;
    std::unique_ptr<LoadedKernel> kernel;
    const Entry* next;
  };

  static const Entry* first(const kernel_variant& variant) {
    return static_cast<const Entry*>(std::atomic_ref(*variant.runtime_state).load(std::memory_order_acquire));
  }

  static LoadedKernel* find(const kernel_variant& variant, const Device& device) {
    for (const Entry* entry = first(variant); entry != nullptr; entry = entry->next) {
      if (entry->device == &device) return entry->kernel.get();
    }
    return nullptr;
  }

  static LoadedKernel& load(const kernel_descriptor& descriptor, const kernel_variant& variant, Device& device);
  static void unload(void* runtime_state);
};

}  // namespace lambent::detail
