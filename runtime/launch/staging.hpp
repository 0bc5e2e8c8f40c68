// Carries one launch's host arrays and fault record to an accelerator and back.
#pragma once

#include "launch/arena.hpp"
#include "launch/report.hpp"
#include "launch/window.hpp"
#include "memory/pool.hpp"

#include <optional>
#include <span>

namespace lambent::detail {

class Staging {
 public:
  Staging(const Reach& reach, Queue& queue);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  // What must travel of the arrays that have been placed.
  HostCopies copies;

  DeviceAddress add_report(Report& report);
  // Sets the addresses of the arrays that are not buffers. Does nothing, and returns false, if they do not fit at once.
  bool try_to_place_all(std::span<DeviceAddress> addresses);
  void place(const Window& window, DeviceAddress memory, std::span<DeviceAddress> addresses);
  // The memory is the launch's until `clear`, or the end. The first throws out_of_memory.
  DeviceAddress take(std::size_t bytes, const char* name);
  std::optional<DeviceAddress> take_if_free(std::size_t bytes);
  void clear();

  void upload();
  // Brings the results back and waits for them. Does nothing, and so does not wait, if nothing was staged.
  void collect();

 private:
  void place_arena(std::span<DeviceAddress> addresses);
  void give_back_blocks();

  const Reach& reach_;
  Queue& queue_;
  ScratchVector<Block> blocks_;
  std::shared_ptr<Arena> arena_;  // instead of the regions, if there are nested arrays
  Report* report_ = nullptr;
  Block report_block_;
  bool in_flight_ = false;
};

}  // namespace lambent::detail
