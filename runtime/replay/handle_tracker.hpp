// Follows a thread's buffer handles through a step that is being recorded, to tell what a second pass would find in
// them.
#pragma once

#include "memory/buffer.hpp"

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace lambent::detail {

class HandleTracker {
 public:
  // A handle that was there before the step.
  struct Variable {
    buffer_handle* address;
    buffer_handle first_value;
    std::vector<std::size_t> first_extents = {};  // once it is about to change
    bool is_destroyed = false;
    bool is_captured = false;  // a kernel has its first value, or a subspan of that
  };
  // A handle within a kernel's body.
  struct Capture {
    std::size_t offset;
    std::size_t variable;
  };

  std::vector<Variable> variables;

  void note(handle_event event, buffer_handle* handle, const buffer_handle* other, std::size_t dimensions);
  // Stops following the handles in a body that the recording keeps, and returns those that came from variables.
  std::vector<Capture> take_captures(const void* body, std::size_t bytes);

  // These two are for the end of the step.
  bool still_refers_to(const Buffer& buffer) const;
  // For each variable, the one whose value it gets in a pass. Throws usage_error unless the step only exchanges them.
  std::vector<std::size_t> find_sources() const;

 private:
  struct Value {
    std::optional<std::size_t> variable;  // that it was copied from, perhaps as a subspan
    const buffer_state* state;
  };

  Value& value_of(const buffer_handle* handle);
  Value& about_to_change(const buffer_handle* handle, std::size_t dimensions);
  bool has_changed(std::size_t variable) const;

  std::unordered_map<const buffer_handle*, Value> values_;
  std::unordered_map<const buffer_handle*, std::size_t> variable_at_;
};

inline bool operator==(const buffer_handle& some, const buffer_handle& other) {
  return some.state == other.state && some.offset == other.offset && some.bytes == other.bytes;
}

}  // namespace lambent::detail
