// How an mpi::array's rows are divided among the ranks, and what must pass between them to fill the halos.
#pragma once

#include "cluster/halo_needs.hpp"
#include "cluster/world.hpp"
#include "memory/buffer.hpp"

namespace lambent::detail {

ItemSlice rows_of_rank(std::int64_t rows, int rank, int ranks);

class Distribution {
 public:
  // Some whole rows of this rank's buffer.
  struct Message {
    int peer;
    std::size_t offset;
    std::size_t bytes;
  };

  // Makes the buffer too, which then owns the Distribution.
  static row_block create(World& world, const distribution_request& request);

  Distribution(World& world, const distribution_request& request, const Extents& extents);

  const std::shared_ptr<World> world;
  const std::uint64_t number;  // the same on every rank
  const Extents extents;
  const std::int64_t halo;
  const std::size_t element_size, row_bytes;
  const ItemSlice own;

  Buffer* buffer = nullptr;
  std::vector<Message> sends, receives;
  // Holds the receives, if they are small enough to reach a CUDA device among the queue's commands.
  std::vector<std::byte> inbox;
  // Holds the sends and then the other receives, if MPI cannot reach the device's memory.
  std::unique_ptr<PinnedMemory> staging;
  std::optional<std::uint64_t> version_with_halos;
  HaloNeeds halo_needs;

  // From the start of the buffer. Another rank's row lies outside it.
  std::int64_t offset_of(std::int64_t row) const {
    return (row - own.begin + halo) * static_cast<std::int64_t>(row_bytes);
  }
  bool halos_are_stale() const;

 private:
  void plan_messages(bool periodic);
};

}  // namespace lambent::detail
