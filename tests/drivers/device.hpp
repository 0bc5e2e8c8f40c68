// What the two fake drivers share.
#pragma once

#include "fake_gpu.hpp"

#include <lambent/detail/collapse.hpp>
#include <lambent/detail/tiles.hpp>

#include <array>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <source_location>
#include <vector>

namespace fake {

void require(bool holds, const char* rule, std::source_location where = std::source_location::current());

// One for each driver function, which it counts and runs alone.
class Call {
 public:
  explicit Call(const char* function);
  bool fails() const { return fails_; }
  static bool has_any_failed();

 private:
  std::lock_guard<std::mutex> lock_;
  bool fails_;
};

// A handle is the address of one of these.
struct Object {
  virtual ~Object() = default;
};

void* add_object(const char* kind, std::shared_ptr<Object> object, void* handle = nullptr);
std::shared_ptr<Object> find_object(const void* handle);
void remove_object(const void* handle);

template <class Kind>
std::shared_ptr<Kind> get(const void* handle) {
  std::shared_ptr<Kind> object = std::dynamic_pointer_cast<Kind>(find_object(handle));
  require(object != nullptr, "a handle must be live, and of the right kind");
  return object;
}

struct Memory : Object {
  // Null if the device is full.
  static std::shared_ptr<Memory> allocate(std::size_t bytes, bool is_on_host);
  ~Memory() override;

  std::byte* bytes = nullptr;
  std::size_t size = 0;
  bool is_on_host = false;
};

bool has_room_to_launch();

using Command = std::function<void()>;

struct Stream : Object {
  void run_until(std::size_t position);
  std::size_t end() const { return done + pending.size(); }

  std::deque<Command> pending;
  std::size_t done = 0;
};

std::shared_ptr<Stream> open_stream();
void run_all_streams();

struct Event : Object {
  void record(const std::shared_ptr<Stream>& on) { stream = on, position = on->end(); }
  // Each query lets one command run.
  bool query() const;
  void wait() const { stream->run_until(position); }

  std::shared_ptr<Stream> stream;
  std::size_t position = 0;
};

// The last dimension first, as both drivers have it.
using Triple = std::array<std::int64_t, 3>;

struct Code : Object {
  // Of the kernel whose PTX or OpenCL text this is, at `text_offset` in its kernel_variant. Null if there is none.
  static std::shared_ptr<Code> find(const char* text, std::size_t text_offset);

  // The items from `begin` up to `end`, or the groups.
  Command launch(std::vector<std::uint64_t> slots, Triple begin, Triple end, Triple group,
                 std::size_t local_bytes) const;

  std::size_t array_count() const { return descriptor->arrays.count + variant->added_arrays; }
  std::size_t value_count() const { return descriptor->values.count + variant->added_values; }
  bool has_record() const { return descriptor->has_record(); }
  bool is_plain() const { return variant->shape == lambent::detail::variant_shape::items; }
  int dimensions() const {
    if (variant->shape == lambent::detail::variant_shape::tiles) return int(variant->tile_plan->group_dimensions());
    return variant->shape == lambent::detail::variant_shape::combining_groups ? 1 : item_dimensions();
  }
  int item_dimensions() const { return int(dimensions_of(*descriptor, *variant)); }

  const lambent::detail::kernel_descriptor* descriptor = nullptr;
  const lambent::detail::kernel_variant* variant = nullptr;

 private:
  Command launch_plainly(const std::vector<std::uint64_t>& slots, Triple begin, Triple end) const;
  Command launch_combined(const std::vector<std::uint64_t>& slots) const;
  Command launch_tiled(const std::vector<std::uint64_t>& slots, Triple first_group) const;
};

}  // namespace fake
