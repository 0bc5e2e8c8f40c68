// Gives passes of a recording to its device. One thread uses it at a time.
#pragma once

#include "launch/held_buffers.hpp"
#include "queue/pool.hpp"
#include "replay/recording.hpp"

#include <map>

namespace lambent::detail {

class Player {
 public:
  explicit Player(const Recording& recording);
  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;
  ~Player();

  // Brings the data to the device. Comes before each run, whose first pass has that phase.
  void prepare(HeldBuffers& buffers, std::int64_t phase);

  // Adds the device's times to `timings` if the queue is profiling. A run starts with pass 0.
  void submit(std::int64_t first_pass, std::int64_t passes, Timings& timings);

  // Whether `submit` returns only when the passes are done.
  bool is_synchronous() const {
    return queue_.accelerator == nullptr || recording_.has_report || recording_.has_opaque_body;
  }

 private:
  void place_arrays();
  DeviceAddress allocate(std::size_t bytes, const char* purpose);
  void with_call(const RecordedKernel& kernel, std::int64_t pass, DeviceAddress counter, auto&& use) const;
  std::shared_ptr<Timing> launch(const RecordedKernel& kernel, std::int64_t pass);
  void zero_new_buffers(Stream* stream);
  Replay& replay_of(std::int64_t phase, std::int64_t passes);

  const Recording& recording_;
  Queue& queue_;
  std::vector<DeviceAddress> addresses_;  // of Recording::arrays
  bool placed_ = false;
  std::int64_t first_phase_ = 0;
  std::vector<Block> blocks_;
  DeviceAddress report_;

  bool uses_replays_ = false;
  DeviceAddress pass_counter_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::unique_ptr<Replay>> replays_;  // by first phase and passes
};

}  // namespace lambent::detail
