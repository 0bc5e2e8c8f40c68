// lambent::graph: paces a run, so that it can be observed and cancelled while the device never idles.
#include "queue/handles.hpp"
#include "replay/player.hpp"
#include "support/failure.hpp"

#include <algorithm>
#include <chrono>
#include <mutex>

namespace lambent::detail {
namespace {

// The device is given a batch of passes while it works on the one before. Batches grow until they last this long.
constexpr std::chrono::milliseconds batch_time{1};
constexpr std::int64_t largest_batch = 1024;
// A run of no more launches than this fits in a driver's queue, and needs no thread.
constexpr std::int64_t launches_at_once = 64;

}  // namespace

class Graph : public std::enable_shared_from_this<Graph> {
 public:
  explicit Graph(Queue& queue) : recording(queue.shared_from_this()), queue_(queue), player_(recording) {}

  Recording recording;

  event run(std::int64_t passes, const std::stop_token& stop) {
    const std::lock_guard lock(starting_);
    queue_.await_host_side();  // and so for the run before
    set_progress(0);
    if (passes == 0 || stop.stop_requested()) return access::make_event(queue_.mark());

    Scratch scratch;
    HeldBuffers buffers(recording.arrays, queue_.device, scratch);
    Rotation& rotation = *recording.rotation;
    const std::int64_t phase = rotation.find_phase();
    player_.prepare(buffers, phase);
    rotation.set_phase((phase + passes % rotation.period()) % rotation.period());
    // From here on the device's copies may change, even if a pass fails.
    if (queue_.accelerator != nullptr && !recording.has_opaque_body) buffers.record(queue_.mark());
    if (recording.has_opaque_body) buffers.release();  // such a body locks them itself, as any host code does

    const std::int64_t kernels = std::max<std::int64_t>(recording.kernels_per_pass(), 1);
    if (!player_.is_synchronous() && (passes == 1 || (passes <= launches_at_once / kernels && !stop.stop_possible()))) {
      return submit_at_once(passes, buffers);
    }
    if (recording.has_opaque_body || passes == 1) return run_here(passes, stop);

    const std::shared_ptr<Task> task = Task::start([=, self = shared_from_this(), where = CallSite::where()] {
      const CallSite site(where);
      return self->pace(passes, stop);
    });
    buffers.lend_to(task);
    return access::make_event(queue_.follow(task), task);
  }

  std::int64_t passes_done() {
    std::unique_lock lock(progress_mutex_);
    const Progress progress = progress_;
    lock.unlock();
    return progress.reached.passed() ? progress.passes : 0;
  }

 private:
  struct Progress {
    std::int64_t passes = 0;
    Mark reached = {};
  };

  struct Batch {
    std::shared_ptr<Fence> end = {};
    std::int64_t passes_done = 0;
    Timings timings = {};
  };

  void set_progress(std::int64_t passes, Mark reached = {}) {
    const std::lock_guard lock(progress_mutex_);
    progress_ = {passes, std::move(reached)};
  }

  event submit_at_once(std::int64_t passes, HeldBuffers& buffers) {
    Timings timings;
    try {
      player_.submit(0, passes, timings);
    } catch (const error&) {
      buffers.record(queue_.mark());  // some passes may be running
      throw;
    }
    const Mark end = queue_.mark();
    buffers.record(end);
    set_progress(passes, end);
    return access::make_event(end, queue_.profiling ? std::make_shared<TotalTiming>(std::move(timings)) : nullptr);
  }

  event run_here(std::int64_t passes, const std::stop_token& stop) {
    auto timing = std::make_shared<MeasuredTiming>(std::chrono::duration<double>(pace(passes, stop)));
    return access::make_event(queue_.mark(), std::move(timing));
  }

  // Returns the device's time, when all is done.
  double pace(std::int64_t passes, const std::stop_token& stop) {
    try {
      return submit_in_batches(passes, stop);
    } catch (const std::exception&) {
      ignoring_errors([&] { queue_.finish(); });
      throw;
    }
  }

  double submit_in_batches(std::int64_t passes, const std::stop_token& stop) {
    using Clock = std::chrono::steady_clock;
    double seconds = 0;
    const auto finish = [&](Batch batch) {
      if (batch.end != nullptr) batch.end->wait();
      set_progress(batch.passes_done);
      seconds += TotalTiming(std::move(batch.timings)).wait_for_seconds();
    };
    const auto stopped = [&] { return stop.stop_requested() || (stop.stop_possible() && Task::winding_down()); };

    Batch running;
    for (std::int64_t submitted = 0, size = 1; submitted < passes;) {
      // The user's handles stand already as all the passes would leave them.
      if (stopped()) passes = submitted + (passes - submitted) % recording.rotation->period();
      if (submitted == passes) break;
      const Clock::time_point start = player_.is_synchronous() ? Clock::time_point() : Clock::now();
      const std::int64_t count = std::min(size, passes - submitted);
      Batch next{.passes_done = submitted + count};
      player_.submit(submitted, count, next.timings);
      submitted += count;
      if (player_.is_synchronous()) {
        finish(std::move(next));
        continue;
      }
      next.end = queue_.stream().add_fence();
      if (running.end == nullptr) {
        running = std::move(next);
        continue;
      }
      finish(std::exchange(running, std::move(next)));
      const Clock::duration took = Clock::now() - start;
      if (took < batch_time) size = std::min(2 * size, largest_batch);
      if (took > 4 * batch_time) size = std::max<std::int64_t>(size / 2, 1);
    }
    if (running.end != nullptr) finish(std::move(running));
    queue_.finish();
    return seconds;
  }

  Queue& queue_;
  Player player_;
  std::mutex starting_;
  std::mutex progress_mutex_;
  Progress progress_;
};

graph record_step(const queue& queue, void (*call)(void*), void* step, std::source_location where) {
  const CallSite site(where);
  refuse_while_recording("another recording");
  auto state = std::make_shared<Graph>(access::state(queue));
  state->recording.record(call, step);
  return access::make_graph(std::move(state));
}

}  // namespace lambent::detail

namespace lambent {

event graph::run(std::int64_t passes, const std::stop_token& stop, std::source_location where) const {
  const detail::CallSite site(where);
  detail::refuse_while_recording("graph::run");
  if (passes < 0) detail::fail<usage_error>("a run cannot have {} passes; ask for 0 or more", passes);
  return state_->run(passes, stop);
}

event graph::run_to_the_end(std::int64_t passes, std::source_location where) const { return run(passes, {}, where); }

std::int64_t graph::passes_done() const { return state_->passes_done(); }

}  // namespace lambent
