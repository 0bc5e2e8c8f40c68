// The buffers of one launch, locked.
#pragma once

#include "binding/arguments.hpp"

#include <mutex>
#include <span>

namespace lambent::detail {

class HeldBuffers {
 public:
  // Throws usage_error if the launch conflicts with an open view.
  HeldBuffers(std::span<const BoundArray> arrays, const Device& device, Scratch& scratch);

  // One of the next two, as suits the queue.
  void prepare(Queue& queue, std::span<DeviceAddress> addresses);
  // With `keep_contents`, even a buffer that the kernel overwrites is brought up to date.
  void prepare_on_host(bool keep_contents);
  // Sets the addresses of the arrays that are buffers.
  void prepare_on_device(Queue& queue, std::span<DeviceAddress> addresses);
  // Notes the work that uses them on an accelerator.
  void record(const Mark& launch);
  // The same for a launch that threw. Each buffer keeps its old contents, if it has them in another place.
  void record_failure(const Mark& launch);
  // Conflicting uses will wait for the task.
  void lend_to(const std::shared_ptr<Task>& task);
  void release() { held_.clear(); }

 private:
  struct Held {
    Held(Buffer* buffer, const char* name, Use use) : buffer(buffer), name(name), use(use) {}

    Buffer* buffer;
    const char* name;
    Use use;
    std::unique_lock<std::mutex> lock;

    CopyReason reason() const { return {name, use == Use::read ? "the kernel reads it" : "the kernel updates it"}; }
  };

  std::span<const BoundArray> arrays_;
  ScratchVector<Held> held_;
};

}  // namespace lambent::detail
