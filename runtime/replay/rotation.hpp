// The user's buffer handles that each pass of a recorded step exchanges. The handles return after `period` passes, and
// a pass's phase is how far they have come.
#pragma once

#include "replay/handle_tracker.hpp"

namespace lambent::detail {

class Rotation {
 public:
  // Puts the handles back as they were before the step. Throws usage_error as HandleTracker::find_sources does.
  explicit Rotation(const HandleTracker& tracker);
  Rotation(const Rotation&) = delete;
  Rotation& operator=(const Rotation&) = delete;
  ~Rotation();

  std::int64_t period() const { return period_; }
  // What a handle that was copied from the variable in phase 0 would be in another.
  buffer_handle in_phase(const buffer_handle& copy, std::size_t variable, std::int64_t phase) const;

  // The phase that the handles are in. Throws usage_error if they are in none.
  std::int64_t find_phase() const;
  void set_phase(std::int64_t phase);

  // For every handle that any thread destroys while a rotation lives.
  static void forget(const buffer_handle* handle);

 private:
  struct Member {
    buffer_handle* address;  // null if it does not change, or is gone
    buffer_handle first_value;
    std::size_t source;
    std::shared_ptr<Buffer> buffer;
  };

  const buffer_handle& value_in(std::int64_t phase, std::size_t variable) const;

  std::vector<Member> members_;
  std::int64_t period_ = 1;
  std::int64_t phase_ = 0;
  bool has_lost_a_handle_ = false;
};

}  // namespace lambent::detail
