#include "replay/recording.hpp"

#include "launch/dispatch.hpp"
#include "support/failure.hpp"

#include <cstring>
#include <new>

namespace lambent::detail {
namespace {

// Object 0 is the body. Any other could change, or be gone, by the time of a run.
void check_captures(const kernel_descriptor& descriptor, const Device& device) {
  const auto check_in_body = [&](const auto& path) {
    if (path.object == 0) return;
    fail<usage_error>(
        "a kernel recorded on {} reaches {} through a reference, a pointer or a global; capture buffers and values by "
        "value, with [=]",
        device.id, path.name);
  };
  for (const array_path& path : descriptor.arrays) {
    const bool is_value = path.kind == array_kind::in_place && path.object == 0 && (path.access & access_write) == 0;
    if (path.kind != array_kind::buffer && path.access != 0 && !is_value) {
      fail<usage_error>(
          "a kernel recorded on {} uses {} in host memory; put it in a lambent::buffer, captured by value", device.id,
          path.name);
    }
    check_in_body(path);
  }
  for (const value_path& path : descriptor.values) check_in_body(path);
}

// A copy of the bytes serves if the descriptor shows that the kernel uses only values and buffers, which are retained.
std::shared_ptr<const void> copy_body(const launch_request& request) {
  const body_copier& copier = *request.copier;
  if (request.descriptor == nullptr && !copier.is_trivial && copier.copy == nullptr) {
    fail<usage_error>("a recorded body holds something that is neither a buffer nor a plain value; capture only those");
  }
  const std::align_val_t alignment{copier.alignment};
  void* copy = ::operator new(copier.size, alignment);
  if (copier.copy != nullptr) {
    copier.copy(copy, request.body);
  } else {
    std::memcpy(copy, request.body, copier.size);
  }
  return {copy, [alignment, destroy = copier.destroy](void* body) {
            if (destroy != nullptr) destroy(body);
            ::operator delete(body, alignment);
          }};
}

}  // namespace

Recording::~Recording() {
  for (const std::shared_ptr<Buffer>& buffer : buffers_) --buffer->recordings;
}

void Recording::add(const Queue& target, const launch_request& request, const Extents& extents,
                    const GroupLayout* groups) {
  if (&target != queue.get()) {
    fail<usage_error>(
        "this launch is on another queue than the one on {} that is being recorded; give it that queue as its first "
        "argument",
        queue->device.id);
  }
  if (request.descriptor != nullptr) check_captures(*request.descriptor, queue->device);
  if (extents.items == 0) return;

  RecordedKernel made{.request = request, .body = copy_body(request), .extents = extents};
  made.request.body = made.body.get();
  if (groups != nullptr) made.groups = *groups;
  if (request.descriptor != nullptr) {
    bind(made);
  } else {
    has_opaque_body = true;
  }

  RecordedKernel& kept = kernels.emplace_back(std::move(made));
  kept.request.extents = nullptr;
  kept.request.index_limits = nullptr;
  kept.request.copier = nullptr;
  if (request.groups != nullptr) {
    kept.group_calls = {nullptr, nullptr, request.groups->run_item};
    kept.request.groups = &kept.group_calls;
  }
  if (request.hand_written != nullptr) {
    kept.hand_written = *request.hand_written;
    kept.request.hand_written = &kept.hand_written;
  }
}

void Recording::bind(RecordedKernel& kernel) {
  Scratch scratch;
  GroupLayout* groups = kernel.groups ? &*kernel.groups : nullptr;
  const Arguments arguments(kernel.request, kernel.extents, groups, queue->device, scratch);
  kernel.code = arguments.code;
  kernel.watch = arguments.watch;
  kernel.loaded = kernel_for(
      {.request = kernel.request, .extents = kernel.extents, .scratch = scratch, .code = kernel.code, .groups = groups},
      *queue);
  kernel.values.assign(arguments.values.begin(), arguments.values.end());
  kernel.first_array = arrays.size();
  for (BoundArray array : arguments.arrays) {
    array.overwritten_bytes = 0;  // a run may be cancelled before it overwrites anything
    arrays.push_back(array);
    if (array.buffer == nullptr) continue;
    buffers_.push_back(array.buffer->share());
    ++array.buffer->recordings;
    const std::lock_guard lock(array.buffer->mutex);
    array.buffer->forbid_inline_access();  // so that the step's host code cannot take stale elements for results
  }
  has_report |= kernel.request.descriptor->has_record();
  for (const value_path& path : kernel.request.descriptor->values) reads_pass |= path.kind == value_kind::pass_counter;
}

void refuse_while_recording(const char* call) {
  if (Recording::active() == nullptr) return;
  fail<usage_error>("{} cannot be part of a step that is being recorded on {}; move it out of lambent::record", call,
                    Recording::active()->queue->device.id);
}

}  // namespace lambent::detail
