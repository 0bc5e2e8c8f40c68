#include "backends/opencl/stream.hpp"

#include "backends/opencl/kernel.hpp"

#include <algorithm>
#include <vector>

namespace lambent::detail::opencl {
namespace {

// Keeps each fill well within 32 bits, in which some drivers count.
constexpr std::size_t largest_fill = std::size_t{1} << 30;

// One or more consecutive commands.
class Commands final : public Fence, public Timing {
 public:
  explicit Commands(const Context& context) : context_(context) {}

  std::vector<Owned<cl_event>> events;

  bool passed() override {
    cl_int status = CL_COMPLETE;
    context_.check(driver().get_event_info(events.back().get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                                           &status, nullptr),
                   "read an event");
    if (status < 0) context_.check(status, "finish the queue's work");
    return status == CL_COMPLETE;
  }

  void wait() override {
    cl_event last = events.back().get();
    context_.check(driver().wait_for_events(1, &last), "finish the queue's work");
  }

  bool known() override { return passed(); }

  double wait_for_seconds() override {
    wait();
    cl_ulong nanoseconds = 0;
    for (const Owned<cl_event>& event : events) {
      nanoseconds += time_of(event.get(), CL_PROFILING_COMMAND_END) - time_of(event.get(), CL_PROFILING_COMMAND_START);
    }
    return static_cast<double>(nanoseconds) / 1e9;
  }

 private:
  cl_ulong time_of(cl_event event, cl_profiling_info moment) const {
    cl_ulong time = 0;
    context_.check(driver().get_profiling_info(event, moment, sizeof time, &time, nullptr), "read an event's time");
    return time;
  }

  Context context_;
};

cl_mem memory_of(DeviceAddress address) { return static_cast<cl_mem>(address.memory); }

class OpenclStream final : public Stream {
 public:
  OpenclStream(const Context& context, bool can_time, bool maps) : context_(context), maps_(maps) {
    cl_int status = CL_SUCCESS;
    queue_.reset(driver().create_queue(context.handle, context.device_handle, can_time ? CL_QUEUE_PROFILING_ENABLE : 0,
                                       &status));
    context_.check(status, "create a queue");
  }

  std::shared_ptr<Timing> launch(LoadedKernel& kernel, const KernelCall& call, bool timed) override {
    const std::shared_ptr<Commands> commands = timed ? std::make_shared<Commands>(context_) : nullptr;
    static_cast<Launchable&>(kernel).launch(call, queue_.get(), timed ? &commands->events : nullptr);
    flush();
    return commands;
  }

  std::shared_ptr<Timing> upload(DeviceAddress to, const void* from, std::size_t bytes, bool timed) override {
    cl_event event = nullptr;
    context_.check(driver().enqueue_write(queue_.get(), memory_of(to), CL_FALSE, to.offset, bytes, from, 0, nullptr,
                                          timed ? &event : nullptr),
                   "upload an array");
    const std::shared_ptr<Commands> commands = timed ? adopt(event) : nullptr;
    flush();
    return commands;
  }

  std::shared_ptr<Timing> download(void* to, DeviceAddress from, std::size_t bytes, bool timed) override {
    return read(to, from, bytes, timed, /*blocking=*/CL_FALSE);
  }

  // Into ordinary memory, NVIDIA's driver takes 30 us or more longer over a read that does not block.
  std::shared_ptr<Timing> awaited_download(void* to, DeviceAddress from, std::size_t bytes, bool timed) override {
    return read(to, from, bytes, timed, /*blocking=*/CL_TRUE);
  }

  // NVIDIA's driver holds a marker back while another queue's kernel runs, so the copy's own event is the fence.
  FencedCopy fenced_upload(DeviceAddress to, const void* from, std::size_t bytes, bool timed) override {
    return as_fence(upload(to, from, bytes, /*timed=*/true), timed);
  }

  FencedCopy fenced_download(void* to, DeviceAddress from, std::size_t bytes, bool timed) override {
    const std::shared_ptr<Timing> copy = download(to, from, bytes, /*timed=*/true);
    flush();
    return as_fence(copy, timed);
  }

  std::shared_ptr<std::byte> map(DeviceAddress first, std::size_t bytes, bool overwrites) override {
    if (!maps_) return nullptr;
    cl_int status = CL_SUCCESS;
    void* mapped = driver().enqueue_map(queue_.get(), memory_of(first), CL_TRUE,
                                        overwrites ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ, first.offset, bytes,
                                        0, nullptr, nullptr, &status);
    context_.check(status, "map an array");
    return {static_cast<std::byte*>(mapped), [this, first](void* place) {
              driver().enqueue_unmap(queue_.get(), memory_of(first), place, 0, nullptr, nullptr);
            }};
  }

  void zero(DeviceAddress first, std::size_t bytes) override {
    const cl_uint pattern = 0;
    for (std::size_t done = 0; done < bytes; done += largest_fill) {
      context_.check(
          driver().enqueue_fill(queue_.get(), memory_of(first), &pattern, sizeof pattern, first.offset + done,
                                std::min(bytes - done, largest_fill), 0, nullptr, nullptr),
          "zero an array");
    }
  }

  std::shared_ptr<Fence> add_fence() override {
    cl_event event = nullptr;
    context_.check(driver().enqueue_marker(queue_.get(), 0, nullptr, &event), "record an event");
    const std::shared_ptr<Commands> marker = adopt(event);
    flush();  // another queue may wait only for commands that have been flushed
    return marker;
  }

  void wait_for(Fence& fence) override {
    cl_event event = static_cast<Commands&>(fence).events.back().get();
    context_.check(driver().enqueue_barrier(queue_.get(), 1, &event, nullptr), "order two queues");
  }

  void synchronize() override { context_.check(driver().finish(queue_.get()), "finish the queue's work"); }

  void* native() override { return queue_.get(); }

 private:
  static FencedCopy as_fence(const std::shared_ptr<Timing>& copy, bool timed) {
    return {timed ? copy : nullptr, std::static_pointer_cast<Commands>(copy)};
  }

  std::shared_ptr<Timing> read(void* to, DeviceAddress from, std::size_t bytes, bool timed, cl_bool blocking) {
    cl_event event = nullptr;
    context_.check(driver().enqueue_read(queue_.get(), memory_of(from), blocking, from.offset, bytes, to, 0, nullptr,
                                         timed ? &event : nullptr),
                   "download an array");
    return timed ? adopt(event) : nullptr;
  }

  void flush() { context_.check(driver().flush(queue_.get()), "start the queue's work"); }

  std::shared_ptr<Commands> adopt(cl_event event) const {
    Owned<cl_event> owned(event);
    auto commands = std::make_shared<Commands>(context_);
    commands->events.push_back(std::move(owned));
    return commands;
  }

  Context context_;
  bool maps_;
  Owned<cl_command_queue> queue_;
};

}  // namespace

std::unique_ptr<Stream> open_stream(const Context& context, bool can_time, bool is_in_host_memory) {
  return std::make_unique<OpenclStream>(context, can_time, is_in_host_memory);
}

}  // namespace lambent::detail::opencl
