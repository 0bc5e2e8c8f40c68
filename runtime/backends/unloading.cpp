#include "backends/unloading.hpp"

#include <pthread.h>
#include <atomic>
#include <cstdlib>

namespace lambent::detail {
namespace {

std::atomic<bool> unloading = false;

}  // namespace

void stop_before_driver_unloads() {
  pthread_atfork(nullptr, nullptr, [] { unloading = true; });
  std::atexit([] {
    before_drivers_unload();
    unloading = true;
  });
}

bool drivers_unloading() { return unloading; }

}  // namespace lambent::detail
