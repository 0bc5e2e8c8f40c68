#include "backends/cuda/stream.hpp"

#include "backends/cuda/kernel.hpp"

#include <list>
#include <map>
#include <mutex>

namespace lambent::detail::cuda {
namespace {

class Event final : public Fence {
 public:
  // The context must be current, here and in `record`.
  Event(const Context& context, CUevent_flags flags) : context_(context) {
    context_.check(driver().event_create(&handle_, flags), "create an event");
  }
  ~Event() override { release(context_, &Driver::event_destroy, handle_); }

  void record(CUstream stream) { context_.check(driver().event_record(handle_, stream), "record an event"); }
  CUevent handle() const { return handle_; }

  bool passed() override {
    const ContextScope scope(context_);
    const CUresult result = driver().event_query(handle_);
    if (result == CUDA_ERROR_NOT_READY) return false;
    context_.check(result, "finish the queue's work");
    return true;
  }

  void wait() override {
    const ContextScope scope(context_);
    context_.check(driver().event_synchronize(handle_), "finish the queue's work");
  }

  double seconds_since(const Event& earlier) {
    const ContextScope scope(context_);
    float milliseconds = 0;
    context_.check(driver().event_elapsed_time(&milliseconds, earlier.handle_, handle_), "read an event's time");
    return milliseconds / 1e3;
  }

 private:
  Context context_;
  CUevent handle_ = nullptr;
};

struct EventPair final : Timing {
  explicit EventPair(const Context& context) : start(context, CU_EVENT_DEFAULT), stop(context, CU_EVENT_DEFAULT) {}

  bool known() override { return stop.passed(); }
  double wait_for_seconds() override {
    stop.wait();
    return stop.seconds_since(start);
  }

  Event start;
  Event stop;
};

// Those on which kernels may be running.
struct WorkingStreams {
  static WorkingStreams& all() {
    static WorkingStreams& streams = *new WorkingStreams;
    return streams;
  }

  std::mutex mutex;
  std::map<CUstream, CUcontext> contexts;
};

class CudaStream final : public Stream {
 public:
  explicit CudaStream(const Context& context) : context_(context) {
    const ContextScope scope(context_);
    context_.check(driver().stream_create(&handle_, CU_STREAM_NON_BLOCKING), "create a stream");
  }
  ~CudaStream() override {
    {
      const std::lock_guard lock(WorkingStreams::all().mutex);
      WorkingStreams::all().contexts.erase(handle_);
    }
    release(context_, &Driver::stream_destroy, handle_);
  }

  std::shared_ptr<Timing> launch(LoadedKernel& kernel, const KernelCall& call, bool timed) override {
    return submit(timed, [&] { static_cast<Launchable&>(kernel).launch(call, handle_); });
  }

  std::shared_ptr<Timing> upload(DeviceAddress to, const void* from, std::size_t bytes, bool timed) override {
    return submit(timed,
                  [&] { context_.check(driver().copy_to_device(to.flat(), from, bytes, handle_), "upload an array"); });
  }

  std::shared_ptr<Timing> download(void* to, DeviceAddress from, std::size_t bytes, bool timed) override {
    return submit(timed,
                  [&] { context_.check(driver().copy_to_host(to, from.flat(), bytes, handle_), "download an array"); });
  }

  void zero(DeviceAddress first, std::size_t bytes) override {
    const ContextScope scope(context_);
    context_.check(driver().set_words(first.flat(), 0, bytes / 4, handle_), "zero an array");
  }

  std::shared_ptr<Fence> add_fence() override {
    const ContextScope scope(context_);
    auto event = std::make_shared<Event>(context_, CU_EVENT_DISABLE_TIMING);
    event->record(handle_);
    return event;
  }

  void wait_for(Fence& fence) override {
    const ContextScope scope(context_);
    context_.check(driver().stream_wait_event(handle_, static_cast<Event&>(fence).handle(), 0), "order two queues");
  }

  void synchronize() override {
    const ContextScope scope(context_);
    context_.check(driver().stream_synchronize(handle_), "finish the queue's work");
  }

  void* native() override { return handle_; }

  std::shared_ptr<Timing> submit(bool timed, auto&& work) {
    const ContextScope scope(context_);
    if (!timed) {
      work();
      return nullptr;
    }
    auto timing = std::make_shared<EventPair>(context_);
    const std::lock_guard lock(timing_mutex_);  // keeps another thread's kernel from falling between the events
    timing->start.record(handle_);
    work();
    timing->stop.record(handle_);
    return timing;
  }

 private:
  Context context_;
  CUstream handle_ = nullptr;
  std::mutex timing_mutex_;
};

class CudaGraph final : public Replay {
 public:
  CudaGraph(const Context& context, DeviceAddress pass_counter, const std::function<void(Stream&)>& launches)
      : context_(context), pass_counter_(pass_counter.flat()) {
    const ContextScope scope(context_);
    // A stream of its own, so that no other thread's work is captured.
    CudaStream stream(context_);
    const auto handle = static_cast<CUstream>(stream.native());
    context_.check(driver().begin_capture(handle, CU_STREAM_CAPTURE_MODE_RELAXED), "begin a graph");
    CUgraph graph = nullptr;
    try {
      launches(stream);
    } catch (const std::exception&) {
      if (driver().end_capture(handle, &graph) == CUDA_SUCCESS) driver().graph_destroy(graph);
      throw;
    }
    context_.check(driver().end_capture(handle, &graph), "end a graph");
    const CUresult result = driver().graph_instantiate(&executable_, graph, 0);
    driver().graph_destroy(graph);
    starting([&] { context_.check(result, "build a graph"); });
  }
  // The driver frees a graph that is running when it ends.
  ~CudaGraph() override { release(context_, &Driver::graph_exec_destroy, executable_); }

  std::shared_ptr<Timing> launch(Stream& stream, std::int64_t first_pass, bool timed) override {
    const auto handle = static_cast<CUstream>(stream.native());
    return static_cast<CudaStream&>(stream).submit(timed, [&] {
      if (pass_counter_ != 0) store_pass(first_pass, handle);
      starting([&] { context_.check(driver().graph_launch(executable_, handle), "launch a graph"); });
    });
  }

 private:
  // Pass 0 clears both halves, after which the high one seldom needs a store.
  void store_pass(std::uint64_t pass, CUstream stream) const {
    const auto store = [&](CUdeviceptr address, std::uint64_t word, std::size_t count) {
      context_.check(driver().set_words(address, static_cast<unsigned>(word), count, stream), "count a pass");
    };
    store(pass_counter_, pass, pass == 0 ? 2 : 1);
    if (pass >> 32 != 0) store(pass_counter_ + 4, pass >> 32, 1);
  }

  Context context_;
  CUdeviceptr pass_counter_;
  CUgraphExec executable_ = nullptr;
};

}  // namespace

std::unique_ptr<Replay> capture(const Context& context, DeviceAddress pass_counter,
                                const std::function<void(Stream&)>& launches) {
  return std::make_unique<CudaGraph>(context, pass_counter, launches);
}

std::unique_ptr<Stream> open_stream(const Context& context) {
  auto stream = std::make_unique<CudaStream>(context);
  const std::lock_guard lock(WorkingStreams::all().mutex);
  WorkingStreams::all().contexts.emplace(static_cast<CUstream>(stream->native()), context.handle);
  return stream;
}

void finish_streams(const Context& context) {
  const ContextScope scope(context);
  std::list<Event> ends;
  {
    const std::lock_guard lock(WorkingStreams::all().mutex);
    for (const auto& [stream, owner] : WorkingStreams::all().contexts) {
      if (owner == context.handle) ends.emplace_back(context, CU_EVENT_DISABLE_TIMING).record(stream);
    }
  }
  for (Event& end : ends) end.wait();
}

}  // namespace lambent::detail::cuda
