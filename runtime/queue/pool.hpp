// Reuses a device's memory, since drivers take far longer to allocate than to launch.
#pragma once

#include "backends/backend.hpp"
#include "queue/queue.hpp"

#include <cstddef>
#include <mutex>
#include <optional>
#include <vector>

namespace lambent::detail {

struct Block {
  void* memory = nullptr;
  std::size_t bytes = 0;  // a multiple of 4, as a sub-word atomic touches the whole word around its byte
};

class MemoryPool {
 public:
  // Set by whoever keeps data on devices that could move to the host. It gives back blocks of so many bytes if it can,
  // and returns whether there was any.
  using Evict = bool (*)(const Accelerator& device, std::size_t bytes);
  static inline constinit std::atomic<Evict> evictor = nullptr;

  static MemoryPool& of(Accelerator& device);
  explicit MemoryPool(Accelerator& device) : device_(device) {}

  // The block is free in the order of `queue`. On a full device it frees the idle blocks, then evicts buffers, and
  // only then throws out_of_memory, naming `purpose`.
  Block take(std::size_t bytes, Queue& queue, const char* purpose);
  // The same, without making room.
  std::optional<Block> take_if_free(std::size_t bytes, Queue& queue);
  // The work up to `last_uses` may still be running.
  void give_back(Block block, std::vector<Mark> last_uses = {}) noexcept;

  // For the driver's own needs. Returns whether it could free anything.
  bool make_room(std::size_t bytes);
  // For a message that gives the device's size.
  const char* limit_note() const;
  std::size_t taken_bytes() const { return taken_bytes_; }
  // Grows with every call, and so tells what was used longest ago.
  std::uint64_t clock() { return ticks_.fetch_add(1, std::memory_order_relaxed); }

 private:
  struct IdleBlock {
    Block block;
    std::vector<Mark> last_uses;
  };

  std::size_t size_class(std::size_t bytes) const;
  std::optional<Block> try_to_take(std::size_t size, Queue& queue);
  void trim(std::size_t max_blocks, std::size_t max_bytes);

  Accelerator& device_;
  std::mutex mutex_;
  std::vector<IdleBlock> idle_;  // the oldest first
  std::size_t idle_bytes_ = 0;
  std::atomic<std::size_t> taken_bytes_ = 0;
  std::atomic<std::uint64_t> ticks_ = 0;
};

}  // namespace lambent::detail
