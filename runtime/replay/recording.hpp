// The launches of a recorded step, with all that they use.
#pragma once

#include "launch/arguments.hpp"
#include "queue.hpp"

#include <deque>
#include <memory>
#include <optional>
#include <vector>

namespace lambent::detail {

struct RecordedKernel {
  launch_request request;  // points to the members below, and no longer to the extents
  std::shared_ptr<const void> body = {};
  group_request group_calls = {};
  std::shared_ptr<LoadedKernel> hand_written = {};

  Extents extents = {};
  std::optional<GroupLayout> groups = {};
  const kernel_code* code = nullptr;
  Watch watch = Watch::none;
  LoadedKernel* loaded = nullptr;  // null where the host runs it
  std::size_t first_array = 0;     // in Recording::arrays
  std::vector<std::uint64_t> values = {};
};

class Recording {
 public:
  explicit Recording(std::shared_ptr<Queue> queue) : queue(std::move(queue)) {}
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  const std::shared_ptr<Queue> queue;
  std::deque<RecordedKernel> kernels;
  std::vector<BoundArray> arrays;  // buffers, and arrays that lie in the bodies

  bool has_opaque_body = false;  // compiled without the plugin
  bool has_report = false;       // a kernel can fault or print
  bool reads_pass = false;

  // Throws usage_error for a launch that could not be repeated later.
  void add(const Queue& target, const launch_request& request, const Extents& extents, const GroupLayout* groups);

  // While one lives, this thread's launches go to the recording.
  class Scope {
   public:
    explicit Scope(Recording& recording) { active_ = &recording; }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { active_ = nullptr; }
  };
  static Recording* active() { return active_; }

 private:
  void bind(RecordedKernel& kernel);

  static inline constinit thread_local Recording* active_ = nullptr;

  std::vector<std::shared_ptr<Buffer>> buffers_;
};

// Throws usage_error if this thread is recording. `call` is one that waits, or acts at once.
void refuse_while_recording(const char* call);

}  // namespace lambent::detail
