// The functions that mpi::world and mpi::array call, but for the launch.
#include "cluster/distribution.hpp"
#include "queue/handles.hpp"
#include "support/failure.hpp"
#include "support/scope_exit.hpp"

#include <numeric>

namespace lambent::detail {
namespace {

Distribution& distribution_of(const buffer_handle& block) {
  if (block.state == nullptr)
    fail<usage_error>("this mpi::array is empty, and has no world; construct it with one first");
  return *static_cast<Buffer*>(block.state)->distribution;
}

}  // namespace

std::shared_ptr<World> join_world(std::unique_ptr<transport> link, const queue* queue, std::source_location where) {
  const CallSite site(where);
  return std::make_shared<World>(std::move(link), queue);
}

void leave_world(World& world) noexcept { world.leave(); }

const queue& queue_of(const World& world) { return world.queue(); }

World& world_of(const buffer_handle& block, std::source_location where) {
  const CallSite site(where);
  return *distribution_of(block).world;
}

void run_together(World& world, const std::function<void()>& work, std::source_location where) {
  const CallSite site(where);
  world.together(Signature("a call that the ranks make together"), work);
}

void broadcast_bytes(World& world, void* data, std::size_t bytes, std::source_location where) {
  const CallSite site(where);
  world.agree(Signature("a broadcast").add(bytes));
  world.broadcast(data, bytes, 0);
}

void gather_bytes(World& world, const void* data, std::size_t bytes, const std::function<void*(std::size_t)>& make_room,
                  std::source_location where) {
  const CallSite site(where);
  const Signature signature("a gather");
  world.agree(signature);
  std::vector<std::size_t> sizes(world.rank == 0 ? world.size : 0);
  for (int rank = 0; rank < std::ssize(sizes); ++rank) world.start_receive(&sizes[rank], sizeof bytes, rank);
  world.start_send(&bytes, sizeof bytes, 0);
  world.link().finish_messages();

  std::byte* next = nullptr;
  world.together(signature,
                 [&] { next = static_cast<std::byte*>(make_room(std::reduce(sizes.begin(), sizes.end()))); });
  for (int rank = 0; rank < std::ssize(sizes); next += sizes[rank++]) world.start_receive(next, sizes[rank], rank);
  world.start_send(data, bytes, 0);
  world.link().finish_messages();
}

row_block distribute(World& world, const distribution_request& request) {
  const CallSite site(request.where);
  Signature signature("the construction of an mpi::array");
  signature.add(request.element_size).add(request.halo).add(request.periodic ? 1 : 0);
  for (const extent& size : std::span(request.extents, request.dimensions)) signature.add(size.value);
  row_block made{};
  const ScopeExit release_on_failure([&] { lambent_buffer_release(made.elements.state); });
  world.together(signature, [&] { made = Distribution::create(world, request); });
  ++world.arrays_made;
  return std::exchange(made, {});
}

void scatter_rows(const buffer_handle& block, const void* data, std::size_t bytes, std::source_location where) {
  const CallSite site(where);
  const Distribution& array = distribution_of(block);
  World& world = *array.world;
  const std::int64_t rows = array.extents.sizes[0];
  world.together(Signature("a scatter").add(array.number), [&] {
    if (world.rank == 0 && bytes != rows * array.row_bytes) {
      fail<usage_error>("an mpi::array of {} cannot take {} elements; give it exactly {} on rank 0",
                        array.extents.text(), bytes / array.element_size, array.extents.items);
    }
    const std::lock_guard lock(array.buffer->mutex);
    array.buffer->check_views(Use::write, "an mpi::array", access::state(world.queue()).device);
    array.buffer->prepare_on_host(Use::write, {"an mpi::array", "it is scattered into"});
  });
  for (int rank = 0; world.rank == 0 && rank < world.size; ++rank) {
    const ItemSlice theirs = rows_of_rank(rows, rank, world.size);
    world.start_send(static_cast<const std::byte*>(data) + theirs.begin * array.row_bytes,
                     theirs.size() * array.row_bytes, rank);
  }
  world.start_receive(array.buffer->host.data() + array.offset_of(array.own.begin), array.own.size() * array.row_bytes,
                      0);
  world.link().finish_messages();
}

void shapes_differ(std::source_location where) {
  const CallSite site(where);
  fail<usage_error>(
      "the two arrays of mpi::transform_reduce differ in shape; they must have the same extents and world");
}

}  // namespace lambent::detail
