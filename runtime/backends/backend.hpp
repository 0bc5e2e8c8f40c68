// What a back end provides. A device either runs kernels on the calling thread and in host memory (InlineDevice), or
// has memory of its own and works through streams (Accelerator). Every member may be called from any thread.
#pragma once

#include "backends/memory_limit.hpp"
#include "support/extents.hpp"
#include "support/scratch.hpp"

#include <lambent/detail/backend_notes.hpp>
#include <lambent/detail/descriptor.hpp>
#include <lambent/detail/launch.hpp>
#include <lambent/device.hpp>
#include <lambent/error.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace lambent::detail {

// OpenCL's memory objects have no arithmetic, so the offset stays apart.
struct DeviceAddress {
  void* memory = nullptr;
  std::uint64_t offset = 0;

  DeviceAddress operator+(std::uint64_t bytes) const { return {memory, offset + bytes}; }
  std::uint64_t flat() const { return reinterpret_cast<std::uintptr_t>(memory) + offset; }
};

struct GroupLayout {
  Extents size;
  Extents count;
  std::uint64_t dynamic_local_bytes = 0;
};

// How much of a checked kernel the runtime follows, running its items one at a time.
enum class Instrumentation { none, barriers, written_arrays, all_arrays };

// One launch of a range that is not empty, with its parameters in the descriptor's order.
struct KernelCall {
  const launch_request& request;
  const Extents& extents;
  Scratch& scratch;
  const kernel_variant* variant = nullptr;  // null, like the descriptor, only on `host`
  std::span<const DeviceAddress> arrays = {};
  std::span<const std::uint64_t> values = {};
  DeviceAddress fault = {};             // null unless the kernel has a record
  const GroupLayout* groups = nullptr;  // null for a plain range
  std::int64_t pass = 0;                // for `host`, where the body is not given `values`
  std::optional<ItemSlice> slice = {};  // only of a plain range
  Instrumentation instrumentation = Instrumentation::none;
  bool continues = false;                           // a launch that has been counted and logged
  const char* manner = "";                          // for the log
  bool shares_cores = false;                        // with the copies of a GPU that runs other items
  std::span<const std::uint64_t> table_bytes = {};  // for the combining code, the size of each table's array
  const void* return_address = nullptr;             // into the user's code, if host arrays may stay on the device

  bool combines() const { return variant != nullptr && (variant->guard & if_updates_can_wait) != 0; }
  bool has_tiles() const { return variant != nullptr && variant->shape == variant_shape::tiles; }
  bool may_see_alignment() const {
    return request.hand_written != nullptr || (request.descriptor->flags & sees_alignment) != 0;
  }
  ItemSlice items() const { return slice.value_or(ItemSlice{0, extents.sizes[0]}); }
  // The call for some of those, with working memory of its own.
  KernelCall part(ItemSlice some, Scratch& own, bool follows_another, const char* how) const {
    return {request, extents,      own,        variant, arrays,          values,
            fault,   groups,       pass,       some,    instrumentation, continues || follows_another,
            how,     shares_cores, table_bytes};
  }

  // The same call over other extents, of which the first is its own.
  KernelCall over(const Extents& others) const {
    return {request, others, scratch,         variant,   arrays, values,       fault,      groups,
            pass,    slice,  instrumentation, continues, manner, shares_cores, table_bytes};
  }

  // Where the items that run start, and their extents from there; the fastest dimension first.
  std::array<std::int64_t, 3> origin() const {
    std::array<std::int64_t, 3> first{};
    if (slice) first[extents.dimensions - 1] = slice->begin;
    return first;
  }
  std::array<std::int64_t, 3> counts() const {
    std::array<std::int64_t, 3> items = extents.fastest_first();
    if (slice) items[extents.dimensions - 1] = slice->end - slice->begin;
    return items;
  }
  // Where they end, as the user orders dimensions.
  std::int64_t end(std::size_t dimension) const {
    return slice && dimension == 0 ? slice->end : extents.sizes[dimension];
  }

  // The parameters as 64-bit words, with room for `spare` more.
  ScratchVector<std::uint64_t> slots(std::size_t spare = 0) const {
    auto words = scratch.vector<std::uint64_t>(arrays.size() + values.size() + 1 + spare);
    for (const DeviceAddress& array : arrays) words.push_back(array.flat());
    for (const std::uint64_t value : values) words.push_back(value);
    if (fault.memory != nullptr) words.push_back(fault.flat());
    return words;
  }
};

// Objects that stand for something in a driver are held by pointer and never copied.
class Interface {
 public:
  Interface() = default;
  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;
  virtual ~Interface() = default;
};

// What a device says of a kernel.
struct KernelFacts {
  std::string source = {};
  std::int64_t max_group_size = 0;
  bool may_take_larger_groups = false;  // the driver understates the limit, and only a launch can tell
  int preferred_group_multiple = 1;
  std::array<std::int64_t, 3> required_group = {};  // by hand-written source, the fastest dimension first; or zeros
  std::uint64_t local_bytes = 0;
  std::uint64_t private_bytes = 0;
  double compile_seconds = 0;
};

// A kernel made ready for one device. Each back end casts it to its own kind.
class LoadedKernel : public Interface {
 public:
  KernelFacts facts;
};

// Is passed when the work before it in its stream is done.
class Fence : public Interface {
 public:
  virtual bool passed() = 0;
  virtual void wait() = 0;
};

// The device's time for one operation.
class Timing : public Interface {
 public:
  virtual bool known() = 0;
  virtual double wait_for_seconds() = 0;
};

class MeasuredTiming final : public Timing {
 public:
  explicit MeasuredTiming(std::chrono::duration<double> time) : seconds_(time.count()) {}

  bool known() override { return true; }
  double wait_for_seconds() override { return seconds_; }

 private:
  double seconds_;
};

using Timings = std::vector<std::shared_ptr<Timing>>;

// Of operations that end in this order.
class TotalTiming final : public Timing {
 public:
  explicit TotalTiming(Timings parts) : parts_(std::move(parts)) {}

  bool known() override { return parts_.empty() || parts_.back()->known(); }
  double wait_for_seconds() override {
    double seconds = 0;
    for (const std::shared_ptr<Timing>& part : parts_) seconds += part->wait_for_seconds();
    return seconds;
  }

 private:
  Timings parts_;
};

struct FencedCopy {
  std::shared_ptr<Timing> timing;
  std::shared_ptr<Fence> end;
};

// The driver had no memory to start a launch, of which nothing has run.
class NoRoomToStart : public out_of_memory {
 public:
  explicit NoRoomToStart(const out_of_memory& cause) : out_of_memory(cause) {}
};

// For the driver's call that starts a launch.
void starting(auto&& call) {
  try {
    call();
  } catch (const out_of_memory& cause) {
    throw NoRoomToStart(cause);
  }
}

// Works in order. Each call may return before its work is done. A Timing is null unless `timed` asks for it.
class Stream : public Interface {
 public:
  virtual std::shared_ptr<Timing> launch(LoadedKernel& kernel, const KernelCall& call, bool timed) = 0;
  virtual std::shared_ptr<Timing> upload(DeviceAddress to, const void* from, std::size_t bytes, bool timed) = 0;
  virtual std::shared_ptr<Timing> download(void* to, DeviceAddress from, std::size_t bytes, bool timed) = 0;
  // The same, each with a fence that is passed as soon as the copy is done.
  virtual FencedCopy fenced_upload(DeviceAddress to, const void* from, std::size_t bytes, bool timed) {
    return {upload(to, from, bytes, timed), add_fence()};
  }
  virtual FencedCopy fenced_download(void* to, DeviceAddress from, std::size_t bytes, bool timed) {
    return {download(to, from, bytes, timed), add_fence()};
  }
  // A download that the caller is about to wait for, which a driver may therefore finish at once.
  virtual std::shared_ptr<Timing> awaited_download(void* to, DeviceAddress from, std::size_t bytes, bool timed) {
    return download(to, from, bytes, timed);
  }
  // Where the device's memory is the host's, waits for the stream and gives the bytes themselves; else null. They are
  // the caller's, to read or else to overwrite, for as long as it keeps the result.
  virtual std::shared_ptr<std::byte> map(DeviceAddress /*first*/, std::size_t /*bytes*/, bool /*overwrites*/) {
    return nullptr;
  }
  virtual void zero(DeviceAddress first, std::size_t bytes) = 0;  // whole 32-bit words
  virtual std::shared_ptr<Fence> add_fence() = 0;
  virtual void wait_for(Fence& fence) = 0;  // of a stream on the same device
  virtual void synchronize() = 0;
  virtual void* native() = 0;
};

// Launches that a driver has captured, and repeats faster than it takes them one by one.
class Replay : public Interface {
 public:
  // Within a run, `first_pass` starts at 0 and grows.
  virtual std::shared_ptr<Timing> launch(Stream& stream, std::int64_t first_pass, bool timed) = 0;
};

class Program;
struct ProgramSource;

inline constexpr int warp_size = 32;

// Lives until the process ends.
class Device : public Interface {
 public:
  const std::string id;
  const lambent::backend backend;
  const device_info info;
  const bool is_default_candidate;

  // The bits of a variant's guard that are about the device, and hold for this one.
  virtual std::uint32_t traits() const { return 0; }
  virtual int sub_group_size() const { return 1; }
  // Only CodeCache calls this.
  virtual std::unique_ptr<LoadedKernel> load(const kernel_descriptor& descriptor, const kernel_variant& variant) = 0;

 private:
  friend class InlineDevice;
  friend class Accelerator;

  Device(std::string id, lambent::backend backend, device_info info, bool is_default_candidate)
      : id(std::move(id)), backend(backend), info(std::move(info)), is_default_candidate(is_default_candidate) {}
};

class InlineDevice : public Device {
 public:
  InlineDevice(std::string id, lambent::backend backend, device_info info)
      : Device(std::move(id), backend, std::move(info), true) {}

  virtual bool has_code(const kernel_variant& /*variant*/) const { return true; }
  virtual void run(const KernelCall& call) = 0;
};

class Accelerator : public Device {
 public:
  Accelerator(std::string id, lambent::backend backend, device_info info, bool is_default_candidate)
      : Device(std::move(id), backend, within_memory_limit(std::move(info)), is_default_candidate) {}

  virtual std::unique_ptr<Stream> open_stream(bool can_time) = 0;
  virtual void* allocate(std::size_t bytes) = 0;  // null when the device is full
  virtual void deallocate(void* memory) = 0;
  // Of hand-written source in the back end's language.
  virtual std::shared_ptr<Program> build(ProgramSource source) = 0;
  // What buffer::native gives the user.
  virtual void* native_address(DeviceAddress address) = 0;
  // While the result lives, other libraries on this thread can use such addresses.
  virtual std::unique_ptr<Interface> make_current() { return nullptr; }

  // Host memory that copies reach without holding up the caller. Null if the driver cannot provide it.
  virtual std::shared_ptr<void> allocate_pinned(std::size_t bytes) = 0;
  // Whether streams may work on different parts of one allocation at once. OpenCL leaves that undefined.
  virtual bool streams_may_share_memory() const { return false; }

  // Keeps what `launches` gives to its stream. Each replay first stores its pass in `pass_counter`, if that is not
  // null.
  virtual bool can_capture() const { return false; }
  virtual std::unique_ptr<Replay> capture(DeviceAddress /*pass_counter*/,
                                          const std::function<void(Stream&)>& /*launches*/) {
    return nullptr;
  }
};

struct Discovery {
  std::vector<std::unique_ptr<Device>> devices;
  std::vector<backend_note> notes;
};

// Each is called once at most, and only when its back end is needed.
Discovery discover_cuda();
Discovery discover_opencl();
Discovery discover_cpu();
Discovery discover_host();

}  // namespace lambent::detail
