// What <lambent/mpi.hpp> asks of the runtime. The runtime reaches MPI only through a `transport`, so it links to none.
#pragma once

#include <lambent/detail/entry.hpp>
#include <lambent/detail/launch.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <source_location>
#include <span>

namespace lambent::detail {

// A failure of one of these ends every process.
class transport {
 public:
  transport() = default;
  transport(const transport&) = delete;
  transport& operator=(const transport&) = delete;
  virtual ~transport() = default;

  int rank = 0, size = 1;
  int rank_on_node = 0, size_on_node = 1;

  // Each word becomes the bitwise or of all the ranks', or of those on this node.
  virtual void combine_bits(std::span<std::uint64_t> words, bool on_node) = 0;
  virtual void broadcast(void* data, int bytes, int root) = 0;
  // Messages between two ranks arrive in order.
  virtual void start_send(const void* data, int bytes, int to) = 0;
  virtual void start_receive(void* data, int bytes, int from) = 0;
  virtual void advance_messages() = 0;
  virtual void finish_messages() = 0;
};

class World;

struct distribution_request {
  const extent* extents;
  std::size_t dimensions;
  std::size_t element_size;
  std::int64_t halo;
  bool periodic;
  std::source_location where;
};

// The rows from `first` up to `end`, and the halo on each side of them.
struct row_block {
  buffer_handle elements;
  std::int64_t first, end;
};

// Every rank must make these calls, in the same order. Without a queue, the rank gets a device of its own.
LAMBENT_API std::shared_ptr<World> join_world(std::unique_ptr<transport> link, const queue* queue,
                                              std::source_location where);
LAMBENT_API void leave_world(World& world) noexcept;
LAMBENT_API void run_together(World& world, const std::function<void()>& work, std::source_location where);
LAMBENT_API void broadcast_bytes(World& world, void* data, std::size_t bytes, std::source_location where);
// Rank 0 calls `make_room` with the bytes of all the ranks.
LAMBENT_API void gather_bytes(World& world, const void* data, std::size_t bytes,
                              const std::function<void*(std::size_t)>& make_room, std::source_location where);
LAMBENT_API row_block distribute(World& world, const distribution_request& request);
LAMBENT_API void scatter_rows(const buffer_handle& block, const void* data, std::size_t bytes,
                              std::source_location where);
LAMBENT_API event launch(World& world, const launch_request& request);

// These are each rank's own.
LAMBENT_API const queue& queue_of(const World& world);
LAMBENT_API World& world_of(const buffer_handle& block, std::source_location where);
[[noreturn]] LAMBENT_API void shapes_differ(std::source_location where);

}  // namespace lambent::detail
