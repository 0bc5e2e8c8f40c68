// A driver takes the device's memory too, for code and for the items' own variables. These evict buffers to give it
// some.
#pragma once

#include "backends/code_cache.hpp"
#include "queue/pool.hpp"

namespace lambent::detail {

template <class Shortage>
decltype(auto) making_room_after(Queue& queue, auto&& attempt) {
  constexpr std::size_t room_for_the_driver = std::size_t{32} << 20;  // it does not say how much it needs
  for (;;) {
    try {
      return attempt();
    } catch (const Shortage&) {
      if (!queue.pool().make_room(room_for_the_driver)) throw;
    }
  }
}

inline LoadedKernel& load_making_room(const kernel_descriptor& descriptor, const kernel_variant& variant,
                                      Queue& queue) {
  return making_room_after<out_of_memory>(
      queue, [&]() -> LoadedKernel& { return CodeCache::find_or_load(descriptor, variant, queue.device); });
}

std::shared_ptr<Timing> start_making_room(Queue& queue, auto&& start) {
  return making_room_after<NoRoomToStart>(queue, start);
}

}  // namespace lambent::detail
