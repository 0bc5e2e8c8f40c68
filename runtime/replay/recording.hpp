// The launches of a recorded step, with all that they use.
#pragma once

#include "binding/arguments.hpp"
#include "queue/queue.hpp"
#include "replay/rotation.hpp"

#include <deque>
#include <memory>
#include <optional>
#include <vector>

namespace lambent::detail {

struct RecordedKernel {
  launch_request request;  // points to the members below, and no longer to the extents
  std::shared_ptr<const void> body = {};
  body_copier copier = {};
  std::vector<HandleTracker::Capture> captures = {};
  group_request group_calls = {};
  std::shared_ptr<LoadedKernel> hand_written = {};

  Extents extents = {};
  std::optional<GroupLayout> groups = {};
  const kernel_variant* variant = nullptr;
  Instrumentation instrumentation = Instrumentation::none;
  LoadedKernel* loaded = nullptr;  // null where the host runs it
  std::size_t first_array = 0;     // in Recording::arrays
  std::vector<std::uint64_t> values = {};
  std::vector<std::uint64_t> table_bytes = {};
};

class Recording {
 public:
  explicit Recording(std::shared_ptr<Queue> queue) : queue(std::move(queue)) {}
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  const std::shared_ptr<Queue> queue;
  std::deque<RecordedKernel> kernels;  // of each phase in turn
  std::vector<BoundArray> arrays;      // buffers, and arrays that lie in the bodies
  std::vector<Buffer*> zeroed;         // before each pass, since the step makes them
  std::optional<Rotation> rotation;    // once the step has ended

  std::int64_t kernels_per_pass() const { return std::ssize(kernels) / rotation->period(); }
  const RecordedKernel& kernel_of(std::int64_t phase, std::int64_t number) const {
    return kernels[phase % rotation->period() * kernels_per_pass() + number];
  }

  bool has_opaque_body = false;  // compiled without the plugin
  bool has_report = false;       // a kernel can fault or print
  bool reads_pass = false;

  // Throws usage_error for a launch that could not be repeated later.
  void add(const Queue& target, const launch_request& request, const Extents& extents, const GroupLayout* groups);
  void add_new_buffer(Buffer& buffer, initial_contents contents);

  // Calls the step, whose launches on this thread come here. Throws usage_error if it does what cannot be repeated.
  void record(void (*call)(void*), void* step);
  HandleTracker tracker;
  static Recording* active() { return active_; }

 private:
  struct NewBuffer {
    std::shared_ptr<Buffer> buffer;
    initial_contents contents;
    bool is_used = false;
    bool needs_contents = true;  // unless its first use overwrites it
  };

  void keep(RecordedKernel made);
  void bind(RecordedKernel& kernel);
  void renew_buffers();
  void add_phase(std::int64_t phase, std::size_t count);

  static inline constinit thread_local Recording* active_ = nullptr;

  std::vector<std::shared_ptr<Buffer>> buffers_;
  std::vector<NewBuffer> new_buffers_;
};

// Throws usage_error if this thread is recording. `call` is one that waits, or acts at once.
void refuse_while_recording(const char* call);

}  // namespace lambent::detail
