#include "support/parallel_copy.hpp"

#include "support/arithmetic.hpp"
#include "support/environment.hpp"
#include "support/failure.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#ifdef __x86_64__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace lambent::detail {
namespace {

// Enough to fill both directions of a PCIe 5 link.
constexpr int usual_copy_threads = 16;
constexpr std::size_t bytes_per_task = std::size_t{64} << 10;

std::optional<int> asked_copy_threads() {
  const std::optional<std::string> word = environment_word("LAMBENT_COPY_THREADS");
  if (!word) return std::nullopt;
  const std::optional<int> count = parse_count(*word);
  if (!count) fail<usage_error>("LAMBENT_COPY_THREADS is '{}'; it must be a whole number, 0 or more", *word);
  return count;
}

#ifdef __x86_64__
constexpr std::size_t cache_line = 64;
constexpr std::size_t prefetch_distance = 2048;

// memcpy does this only for a length that is much larger than one thread's share.
void stream_bytes(std::byte* to, const std::byte* from, std::size_t bytes) {
  std::size_t done = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % cache_line);
  std::memcpy(to, from, done);
  for (; done + cache_line <= bytes; done += cache_line) {
    // The processor's own prefetcher stops at each page.
    if (done + prefetch_distance < bytes) __builtin_prefetch(from + done + prefetch_distance, 0, 2);
    for (std::size_t at = done; at < done + cache_line; at += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
    }
  }
  std::memcpy(to + done, from + done, bytes - done);
  _mm_sfence();
}
#else
// Arm's cores recognise a stream of stores by themselves.
void stream_bytes(std::byte* to, const std::byte* from, std::size_t bytes) { std::memcpy(to, from, bytes); }
#endif

}  // namespace

int copy_threads(bool for_gpu) {
  static const std::optional<int> asked = asked_copy_threads();
  static const int cores = tbb::info::default_concurrency();
  return std::min(asked.value_or(for_gpu ? usual_copy_threads : 0), cores);
}

void for_bytes_in_parallel(std::size_t bytes, const std::function<void(std::size_t, std::size_t)>& work) {
  // Apart from the user's tasks, which might need a buffer that the caller holds, or cancel the copy.
  static tbb::task_arena& arena = *new tbb::task_arena(std::max(copy_threads(true), 1));
  tbb::task_group_context context(tbb::task_group_context::isolated);
  const auto run_task = [&](std::size_t task) {
    work(task * bytes_per_task, std::min(bytes_per_task, bytes - task * bytes_per_task));
  };
  arena.execute([&] {
    tbb::parallel_for(std::size_t{0}, divide_up(bytes, bytes_per_task), run_task, tbb::simple_partitioner(), context);
  });
}

void copy_in_parallel(void* to, const void* from, std::size_t bytes) {
  for_bytes_in_parallel(bytes, [=](std::size_t offset, std::size_t length) {
    stream_bytes(static_cast<std::byte*>(to) + offset, static_cast<const std::byte*>(from) + offset, length);
  });
}

}  // namespace lambent::detail
