// The algorithms' temporary buffers. An accelerator's memory has a pool already. In the host's memory, fresh pages
// would cost more than most passes over them, so large buffers are kept for the next call.
#include "memory/buffer.hpp"
#include "support/failure.hpp"

#include <lambent/detail/algorithms/runtime.hpp>

#include <algorithm>
#include <mutex>
#include <vector>

namespace lambent::detail::algorithms {
namespace {

constexpr std::size_t smallest_kept_bytes = std::size_t{64} << 10;
constexpr std::size_t most_kept_buffers = 16;
constexpr std::size_t kept_share = 8;  // at most an eighth of the memory

class KeptTemporaries {
 public:
  // With a reference for the caller, or null.
  Buffer* reuse(std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    for (auto kept = kept_.begin(); kept != kept_.end(); ++kept) {
      Buffer* buffer = *kept;
      const bool is_idle = buffer->references.load(std::memory_order_acquire) == 1;
      if (!is_idle || buffer->host.size() < bytes || buffer->host.size() / 2 > bytes) continue;
      std::rotate(kept, kept + 1, kept_.end());
      lambent_buffer_retain(buffer);
      return buffer;
    }
    return nullptr;
  }

  void keep(Buffer& buffer, std::size_t max_bytes) {
    if (buffer.host.size() > max_bytes) return;
    const std::lock_guard lock(mutex_);
    kept_.push_back(&buffer);
    lambent_buffer_retain(&buffer);
    bytes_ += buffer.host.size();
    while (bytes_ > max_bytes || kept_.size() > most_kept_buffers) {
      bytes_ -= kept_.front()->host.size();
      lambent_buffer_release(kept_.front());
      kept_.erase(kept_.begin());
    }
  }

 private:
  std::mutex mutex_;
  std::vector<Buffer*> kept_;  // the least recently used first
  std::size_t bytes_ = 0;
};

}  // namespace

buffer_handle take_scratch(const queue& queue, std::size_t count, std::size_t element_size,
                           std::source_location where) {
  const CallSite site(where);
  static KeptTemporaries& pool = *new KeptTemporaries;
  const device target = queue.device();
  std::size_t bytes = 0;
  const bool is_kept = (target.backend() == backend::cpu || target.backend() == backend::host) &&
                       !__builtin_mul_overflow(count, element_size, &bytes) && bytes >= smallest_kept_bytes;
  if (Buffer* buffer = is_kept ? pool.reuse(bytes) : nullptr) return {buffer, 0, bytes};

  const extent length{static_cast<std::int64_t>(count), /*is_unsigned=*/true};
  const buffer_handle made =
      create_buffer({&length, 1, element_size, initial_contents::unspecified, nullptr, 0, where});
  if (is_kept) pool.keep(*static_cast<Buffer*>(made.state), target.info().global_memory_bytes / kept_share);
  return made;
}

}  // namespace lambent::detail::algorithms
