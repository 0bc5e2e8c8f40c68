#include "cluster/distribution.hpp"

#include "queue/handles.hpp"
#include "support/arithmetic.hpp"
#include "support/failure.hpp"

namespace lambent::detail {
namespace {

// Up to this size, an upload from ordinary memory does not block. Unlike one from pinned memory, it does not end the
// rank's turn on a GPU that ranks share either, which would double the time of a small step.
constexpr std::size_t largest_inline_upload = std::size_t{64} << 10;

}  // namespace

ItemSlice rows_of_rank(std::int64_t rows, int rank, int ranks) {
  const auto cut = [&](std::int64_t before) { return rows / ranks * before + rows % ranks * before / ranks; };
  return {cut(rank), cut(rank + 1)};
}

row_block Distribution::create(World& world, const distribution_request& request) {
  const Extents extents = check_extents({request.extents, request.dimensions}, "array");
  if (extents.sizes[1] == 0 || extents.sizes[2] == 0) {
    fail<usage_error>("an mpi::array of {} has empty rows; only its first extent may be 0", extents.text());
  }
  if (request.halo < 0) fail<usage_error>("the halo of {} rows is negative; it must be 0 or more", request.halo);
  const auto made = std::make_shared<Distribution>(world, request, extents);

  // Never empty, since an empty buffer has no state.
  extent shape[3] = {{std::max<std::int64_t>(made->own.size() + 2 * request.halo, 1), false}};
  std::copy(request.extents + 1, request.extents + request.dimensions, shape + 1);
  std::erase_if(world.arrays, [](const std::weak_ptr<Distribution>& array) { return array.expired(); });
  world.arrays.push_back(made);
  const buffer_handle elements = create_buffer(
      {shape, request.dimensions, request.element_size, initial_contents::zeros, nullptr, 0, request.where});
  made->buffer = static_cast<Buffer*>(elements.state);
  made->buffer->distribution = made;
  return {elements, made->own.begin, made->own.end};
}

Distribution::Distribution(World& world, const distribution_request& request, const Extents& extents)
    : world(world.shared_from_this()),
      number(world.arrays_made),
      extents(extents),
      halo(request.halo),
      element_size(request.element_size),
      row_bytes(extents.items_in({0, 1}) * request.element_size),
      own(rows_of_rank(extents.sizes[0], world.rank, world.size)) {
  plan_messages(request.periodic);
  Accelerator* device = access::state(world.queue()).accelerator;
  if (device == nullptr || (device->backend == backend::cuda && world.takes_cuda_pointers)) return;
  std::size_t sent = 0, received = 0;
  for (const Message& message : sends) sent += message.bytes;
  for (const Message& message : receives) received += message.bytes;
  const auto is_small = [](const Message& message) { return message.bytes <= largest_inline_upload; };
  if (device->backend == backend::cuda && std::ranges::all_of(receives, is_small))
    inbox.resize(std::exchange(received, 0));
  if (sent + received != 0) staging = std::make_unique<PinnedMemory>(device, sent + received);
}

// A halo may be wider than a neighbour's rows, or than the whole array.
void Distribution::plan_messages(bool periodic) {
  if (own.empty()) return;
  const std::int64_t rows = extents.sizes[0], farthest = periodic ? round_up(halo, rows) : 0;
  // Calls visit(rows, shift) for each run of the reader's halos that is a copy of the owner's rows, so far away.
  const auto for_each_run = [&](ItemSlice reader, ItemSlice owner, auto&& visit) {
    for (std::int64_t shift = -farthest; shift <= farthest; shift += rows) {
      for (const ItemSlice side : {ItemSlice{reader.begin - halo, reader.begin}, {reader.end, reader.end + halo}}) {
        const ItemSlice run{std::max(side.begin, owner.begin + shift), std::min(side.end, owner.end + shift)};
        if (!run.empty()) visit(run, shift);
      }
    }
  };
  for (int peer = 0; peer < world->size; ++peer) {
    const ItemSlice theirs = rows_of_rank(rows, peer, world->size);
    if (theirs.empty()) continue;
    const auto message = [&](std::int64_t first, ItemSlice run) {
      return Message{peer, static_cast<std::size_t>(offset_of(first)), run.size() * row_bytes};
    };
    for_each_run(own, theirs, [&](ItemSlice run, std::int64_t) { receives.push_back(message(run.begin, run)); });
    for_each_run(theirs, own,
                 [&](ItemSlice run, std::int64_t shift) { sends.push_back(message(run.begin - shift, run)); });
  }
}

bool Distribution::halos_are_stale() const {
  const std::lock_guard lock(buffer->mutex);
  return !sends.empty() && version_with_halos != buffer->version();
}

}  // namespace lambent::detail
