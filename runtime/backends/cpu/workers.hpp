// Shares a launch's chunks among the CPU's threads, unless waking them would take longer than the work.
#pragma once

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <cstdint>
#include <limits>
#include <optional>

#include "support/forks.hpp"

namespace lambent::detail {

// How long one item of a kernel took at its last launch.
struct Pace {
  std::atomic<float> seconds{std::numeric_limits<float>::infinity()};
};

class Workers {
 public:
  explicit Workers(int threads);

  // Calls run_chunk(thread, chunk) once with each number below `chunks`, which hold `items` between them. Calls that
  // overlap in time get different threads, each below both the number of threads and that of chunks.
  template <class F>
  void run(std::int64_t chunks, std::int64_t items, Pace& pace, const F& run_chunk, int idle_threads = 0) {
    const auto call = [](const void* function, int thread, std::int64_t chunk) {
      (*static_cast<const F*>(function))(thread, chunk);
    };
    run({call, &run_chunk, chunks, items, pace, threads_ - idle_threads});
  }

 private:
  struct Job {
    void (*call)(const void* function, int thread, std::int64_t chunk);
    const void* function;
    std::int64_t chunks;
    std::int64_t items;
    Pace& pace;
    int threads;

    void run(std::int64_t chunk, int thread = 0) const { call(function, thread, chunk); }
  };

  void run(const Job& job);
  // Returns how many chunks it ran before the work turned out to be long.
  static std::int64_t run_while_short(const Job& job);
  void share(const Job& job, std::int64_t first);

  int threads_;
  ProcessMark process_;
  std::optional<tbb::global_control> oversubscription_;
  // In an arena of its own, a waiting thread takes none of the user's tasks, which might need a buffer that it holds.
  tbb::task_arena arena_;
};

}  // namespace lambent::detail
