#include "replay/recording.hpp"

#include "launch/dispatch.hpp"
#include "support/failure.hpp"
#include "support/scope_exit.hpp"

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
std::shared_ptr<const void> copy_body(const launch_request& request, const body_copier& copier) {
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

buffer_handle* handle_at(const void* body, std::size_t offset) {
  return reinterpret_cast<buffer_handle*>(static_cast<std::byte*>(const_cast<void*>(body)) + offset);
}

}  // namespace

int handle_watchers = 0;

void note_handle_event(handle_event event, buffer_handle* handle, const buffer_handle* other,
                       std::size_t dimensions) noexcept {
  const CallSite site(CallSite::where());
  if (Recording* recording = Recording::active()) recording->tracker.note(event, handle, other, dimensions);
  if (event == handle_event::destroyed) Rotation::forget(handle);
}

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

  RecordedKernel made{
      .request = request, .body = copy_body(request, *request.copier), .copier = *request.copier, .extents = extents};
  for (const array_path& path : request.descriptor != nullptr ? request.descriptor->arrays : table<array_path>{}) {
    if (path.kind != array_kind::buffer) continue;
    tracker.note(handle_event::copied, handle_at(made.body.get(), path.offset), handle_at(request.body, path.offset),
                 0);
  }
  made.captures = tracker.take_captures(made.body.get(), made.copier.size);
  if (groups != nullptr) made.groups = *groups;
  if (request.groups != nullptr) made.group_calls = {nullptr, nullptr, request.groups->run_item};
  if (request.hand_written != nullptr) made.hand_written = *request.hand_written;
  keep(std::move(made));
}

void Recording::keep(RecordedKernel made) {
  made.request.body = made.body.get();
  if (made.request.descriptor != nullptr) {
    bind(made);
  } else {
    has_opaque_body = true;
  }
  RecordedKernel& kept = kernels.emplace_back(std::move(made));
  kept.request.extents = nullptr;
  kept.request.index_limits = nullptr;
  kept.request.copier = nullptr;
  if (kept.request.groups != nullptr) kept.request.groups = &kept.group_calls;
  if (kept.request.hand_written != nullptr) kept.request.hand_written = &kept.hand_written;
}

void Recording::add_new_buffer(Buffer& buffer, initial_contents contents) {
  if (contents != initial_contents::unspecified) new_buffers_.push_back({buffer.share(), contents});
}

void Recording::record(void (*call)(void*), void* step) {
  {
    active_ = this;
    ++std::atomic_ref(handle_watchers);
    const ScopeExit at_the_end([] {
      active_ = nullptr;
      --std::atomic_ref(handle_watchers);
    });
    call(step);
  }
  const std::size_t count = kernels.size();
  rotation.emplace(tracker);
  renew_buffers();
  tracker = {};
  for (std::int64_t phase = 1; phase < rotation->period(); ++phase) add_phase(phase, count);
}

// A loop would make each anew in every pass.
void Recording::renew_buffers() {
  for (const NewBuffer& each : new_buffers_) {
    const auto writes_it = [&](const BoundArray& array) {
      return array.buffer == each.buffer.get() && array.written();
    };
    const bool is_renewable = each.contents == initial_contents::zeros && !tracker.still_refers_to(*each.buffer);
    if (has_opaque_body ? !is_renewable : !each.needs_contents || std::ranges::none_of(arrays, writes_it)) continue;
    if (!is_renewable) {
      fail<usage_error>(
          "the step makes a buffer {}, and a kernel changes it, which a recording cannot repeat; make it before "
          "lambent::record, and set its elements in a kernel",
          each.contents == initial_contents::zeros ? "that outlives it" : "from host elements");
    }
    zeroed.push_back(each.buffer.get());
  }
}

void Recording::add_phase(std::int64_t phase, std::size_t count) {
  for (std::size_t number = 0; number < count; ++number) {
    RecordedKernel made = kernels[number];
    made.body = copy_body(made.request, made.copier);
    for (const auto [offset, variable] : made.captures) {
      buffer_handle& handle = *handle_at(made.body.get(), offset);
      const buffer_handle before = std::exchange(handle, rotation->in_phase(handle, variable, phase));
      if (made.copier.copy == nullptr) continue;
      lambent_buffer_retain(handle.state);
      lambent_buffer_release(before.state);
    }
    keep(std::move(made));
  }
}

void Recording::bind(RecordedKernel& kernel) {
  Scratch scratch;
  GroupLayout* groups = kernel.groups ? &*kernel.groups : nullptr;
  const Arguments arguments(kernel.request, kernel.extents, groups, queue->device, scratch);
  kernel.variant = arguments.variant;
  kernel.instrumentation = arguments.instrumentation;
  kernel.loaded = kernel_for({.request = kernel.request,
                              .extents = kernel.extents,
                              .scratch = scratch,
                              .variant = kernel.variant,
                              .groups = groups},
                             *queue);
  kernel.values.assign(arguments.values.begin(), arguments.values.end());
  kernel.table_bytes.assign(arguments.table_bytes.begin(), arguments.table_bytes.end());
  kernel.first_array = arrays.size();
  for (BoundArray array : arguments.arrays) {
    for (NewBuffer& each : new_buffers_) {
      if (array.buffer == each.buffer.get() && array.used() && !std::exchange(each.is_used, true))
        each.needs_contents = array.overwritten_bytes != array.buffer->host.size();
    }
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
