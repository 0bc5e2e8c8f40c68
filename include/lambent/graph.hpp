// Records a step of several launches once, and replays it many times.
#pragma once

#include <lambent/detail/linkage.hpp>
#include <lambent/event.hpp>
#include <lambent/queue.hpp>

#include <cstdint>
#include <memory>
#include <source_location>
#include <stop_token>
#include <utility>
#include <version>

namespace lambent {

namespace detail {
class Graph;
}

// A shared handle, safe across threads. It keeps its queue and buffers alive, and may be dropped during a run.
class LAMBENT_API graph {
 public:
  // Moving copies, so that a handle is never empty.
  graph(const graph&) = default;
  graph& operator=(const graph&) = default;

  // Runs the step so many times, in its queue's order. Once a stop is requested, no more passes are started.
#ifdef __cpp_lib_jthread
  event run(std::int64_t passes = 1, const std::stop_token& stop = {},
            std::source_location where = std::source_location::current()) const;
#else  // libc++ 19 has no stop tokens
  event run(std::int64_t passes = 1, std::source_location where = std::source_location::current()) const {
    return run_to_the_end(passes, where);
  }
#endif

  // How many passes of the latest run have finished.
  std::int64_t passes_done() const;

 private:
  friend detail::access;
  explicit graph(std::shared_ptr<detail::Graph> state) : state_(std::move(state)) {}
  event run_to_the_end(std::int64_t passes, std::source_location where) const;

  std::shared_ptr<detail::Graph> state_;
};

namespace detail {
LAMBENT_API graph record_step(const queue& queue, void (*call)(void*), void* step, std::source_location where);
}

// Calls `step` once. The launches that it makes on this thread are kept, and not run.
template <class Step>
graph record(const queue& queue, Step&& step, std::source_location where = std::source_location::current()) {
  auto call = [&] { static_cast<void>(step()); };
  return detail::record_step(queue, [](void* erased) { (*static_cast<decltype(call)*>(erased))(); }, &call, where);
}

template <class Step>
graph record(Step&& step, std::source_location where = std::source_location::current()) {
  return lambent::record(default_queue(where), step, where);
}

}  // namespace lambent
