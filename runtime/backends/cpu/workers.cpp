#include "backends/cpu/workers.hpp"

#include "support/scratch.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <vector>

namespace lambent::detail {
namespace {

using Clock = std::chrono::steady_clock;

// Handing work to other threads and waiting for them takes a few microseconds.
constexpr float seconds_worth_sharing = 8e-6F;

float seconds_since(Clock::time_point start) { return std::chrono::duration<float>(Clock::now() - start).count(); }

// A thread's own run of neighbouring chunks. It gets the same run at each launch, which its cache may still hold.
struct Share {
  std::int64_t next;
  std::int64_t end;
  std::int64_t rest_of_cache_line[6] = {};

  std::int64_t take() { return std::atomic_ref(next).fetch_add(1, std::memory_order_relaxed); }
  // Every thread looks at every share, and to look is far cheaper than to take.
  bool is_spent() { return std::atomic_ref(next).load(std::memory_order_relaxed) >= end; }
};

}  // namespace

Workers::Workers(int threads) : threads_(threads), arena_(threads) {
  if (threads > tbb::info::default_concurrency()) {
    oversubscription_.emplace(tbb::global_control::max_allowed_parallelism, threads);
  }
}

void Workers::run(const Job& job) {
  if (job.chunks == 1 || job.threads == 1) {
    for (std::int64_t chunk = 0; chunk < job.chunks; ++chunk) job.run(chunk);
    return;
  }
  const bool seems_short = job.pace.seconds.load(std::memory_order_relaxed) * job.items < seconds_worth_sharing;
  const std::int64_t done = seems_short ? run_while_short(job) : 0;
  if (done < job.chunks) share(job, done);
}

// An item's cost may depend on the arguments, so the clock is read as the work goes on, at growing intervals.
std::int64_t Workers::run_while_short(const Job& job) {
  const Clock::time_point start = Clock::now();
  std::int64_t done = 0;
  float elapsed = 0;
  for (std::int64_t stop = 1; done < job.chunks && elapsed < seconds_worth_sharing; stop *= 4) {
    while (done < std::min(stop, job.chunks)) job.run(done++);
    elapsed = seconds_since(start);
  }
  job.pace.seconds.store(elapsed / done * job.chunks / job.items, std::memory_order_relaxed);
  return done;
}

void Workers::share(const Job& job, std::int64_t first) {
  const std::int64_t left = job.chunks - first;
  const int count = static_cast<int>(std::min<std::int64_t>(job.threads, left));
  Scratch scratch;
  ScratchVector<Share> shares = scratch.vector<Share>(count);
  for (int k = 0; k < count; ++k) shares.push_back({first + left * k / count, first + left * (k + 1) / count});

  // A thread that has finished its share helps with the others.
  const auto work = [&](int own) {
    const auto finish = [&](Share& share) {
      std::int64_t done = 0;
      for (std::int64_t chunk = share.take(); chunk < share.end; chunk = share.take(), ++done) job.run(chunk, own);
      return done;
    };
    const Clock::time_point start = own == 0 ? Clock::now() : Clock::time_point();
    const std::int64_t done = finish(shares[own]);
    if (own == 0 && done != 0) {
      job.pace.seconds.store(seconds_since(start) / done * job.chunks / job.items, std::memory_order_relaxed);
    }
    for (int k = 1; k < count; ++k) {
      if (Share& other = shares[(own + k) % count]; !other.is_spent()) finish(other);
    }
  };
  // After fork, oneTBB's threads are gone, and may have left its locks taken.
  if (process_.is_inherited()) {
    std::vector<std::jthread> helpers;
    for (int own = 1; own < count; ++own) helpers.emplace_back(work, own);
    return work(0);
  }
  // Isolated, so that cancelling a TBB task that made the launch cannot skip items. The context also carries the
  // caller's rounding mode to every thread.
  tbb::task_group_context context(tbb::task_group_context::isolated, tbb::task_group_context::fp_settings);
  arena_.execute([&] { tbb::parallel_for(0, count, work, tbb::static_partitioner(), context); });
}

}  // namespace lambent::detail
