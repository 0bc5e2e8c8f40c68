#include "queue/pool.hpp"

#include "backends/unloading.hpp"
#include "support/arithmetic.hpp"
#include "support/failure.hpp"

#include <algorithm>
#include <bit>
#include <map>

namespace lambent::detail {
namespace {

constexpr std::size_t max_idle_blocks = 256;
constexpr std::size_t idle_share = 4;  // at most a quarter of the device's memory lies idle
constexpr std::size_t smallest_step = 512;
constexpr std::size_t largest_step = std::size_t{2} << 20;

}  // namespace

MemoryPool& MemoryPool::of(Accelerator& device) {
  static std::mutex mutex;
  static auto& pools = *new std::map<const Accelerator*, MemoryPool>;
  const std::lock_guard lock(mutex);
  return pools.try_emplace(&device, device).first->second;
}

// Sizes are rounded up by an eighth at most, so that arrays of nearly the same size share blocks.
std::size_t MemoryPool::size_class(std::size_t bytes) const {
  const std::size_t rounded = round_up(bytes, std::clamp(std::bit_floor(bytes) / 8, smallest_step, largest_step));
  return rounded <= device_.info.max_allocation_bytes ? rounded : round_up(bytes, 4);
}

Block MemoryPool::take(std::size_t bytes, Queue& queue, const char* purpose) {
  const device_info& info = device_.info;
  const std::size_t size = size_class(bytes);
  if (size > info.max_allocation_bytes) {
    fail<out_of_memory>("{} needs {} bytes on {}, which allows {} in one allocation{}; split it, or use another device",
                        purpose, bytes, device_.id, info.max_allocation_bytes, limit_note());
  }

  do {
    if (const std::optional<Block> block = try_to_take(size, queue)) return *block;
  } while (make_room(size));
  fail<out_of_memory>(
      "{} needs {} bytes on {}, and too few of its {} are free{}; {} hold arrays that are in use, that a recording "
      "has, or whose native address was taken; release those, or work in pieces",
      purpose, bytes, device_.id, info.global_memory_bytes, limit_note(), taken_bytes_.load());
}

std::optional<Block> MemoryPool::take_if_free(std::size_t bytes, Queue& queue) {
  const std::size_t size = size_class(bytes);
  return size <= device_.info.max_allocation_bytes ? try_to_take(size, queue) : std::nullopt;
}

const char* MemoryPool::limit_note() const {
  return memory_limit() == device_.info.global_memory_bytes ? " under LAMBENT_MEMORY_LIMIT" : "";
}

bool MemoryPool::make_room(std::size_t bytes) {
  {
    const std::lock_guard lock(mutex_);
    if (!idle_.empty()) {
      trim(0, 0);
      return true;
    }
  }
  const Evict evict = evictor;
  return evict != nullptr && evict(device_, bytes);
}

std::optional<Block> MemoryPool::try_to_take(std::size_t size, Queue& queue) {
  const std::lock_guard lock(mutex_);
  const auto found =
      std::find_if(idle_.rbegin(), idle_.rend(), [&](const IdleBlock& idle) { return idle.block.bytes == size; });
  if (found != idle_.rend()) {
    for (const Mark& use : found->last_uses) queue.order_after(use);
    const Block block = found->block;
    idle_.erase(std::next(found).base());
    idle_bytes_ -= size;
    taken_bytes_ += size;
    return block;
  }

  // Some drivers allocate only at the first use, which is too late to make room.
  if (taken_bytes_ + idle_bytes_ + size > device_.info.global_memory_bytes) return std::nullopt;
  void* memory = device_.allocate(size);
  if (memory == nullptr) return std::nullopt;
  taken_bytes_ += size;
  return Block{memory, size};
}

void MemoryPool::give_back(Block block, std::vector<Mark> last_uses) noexcept {
  if (drivers_unloading()) return;
  ignoring_errors([&] {
    const std::lock_guard lock(mutex_);
    taken_bytes_ -= block.bytes;
    idle_.push_back({block, std::move(last_uses)});
    idle_bytes_ += block.bytes;
    trim(max_idle_blocks, device_.info.global_memory_bytes / idle_share);
  });
}

void MemoryPool::trim(std::size_t max_blocks, std::size_t max_bytes) {
  while (idle_.size() > max_blocks || idle_bytes_ > max_bytes) {
    const IdleBlock oldest = std::move(idle_.front());
    idle_.erase(idle_.begin());
    idle_bytes_ -= oldest.block.bytes;
    // A wait fails only once the device has stopped working.
    for (const Mark& use : oldest.last_uses) ignoring_errors([&] { use.wait(); });
    device_.deallocate(oldest.block.memory);
  }
}

}  // namespace lambent::detail
