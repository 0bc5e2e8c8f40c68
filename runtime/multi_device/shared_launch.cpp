#include "multi_device/shared_launch.hpp"

#include "backends/code_cache.hpp"
#include "launch/dispatch.hpp"
#include "launch/run.hpp"
#include "queue/handles.hpp"
#include "support/arithmetic.hpp"
#include "support/failure.hpp"

#include <chrono>
#include <cmath>
#include <thread>

namespace lambent::detail {
namespace {

// A device with its own memory brings back whole stretches, so one slice's must not hold what another uses.
bool are_independent(const HostRegions& regions, std::span<const ItemSlice> slices) {
  return std::ranges::all_of(regions.all, [&](const Region& region) {
    Scratch scratch;
    auto earlier = scratch.vector<RegionUse>(slices.size());
    for (const ItemSlice& slice : slices) {
      if (slice.empty()) continue;
      RegionUse use = regions.use_of(region, slice, scratch);
      for (const RegionUse& other : earlier) {
        if (any_overlap(use.written, other.touched) || any_overlap(other.written, use.touched)) return false;
      }
      earlier.push_back(std::move(use));
    }
    return true;
  });
}

std::vector<ItemSlice> cut_by_shares(ItemSlice items, const std::vector<double>& shares, std::int64_t multiple) {
  std::vector<ItemSlice> slices;
  slices.reserve(shares.size());
  double before = 0;
  for (std::size_t device = 0; device < shares.size(); ++device) {
    before += shares[device];
    const bool is_last = std::all_of(shares.begin() + device + 1, shares.end(), std::logical_not());
    const std::int64_t rows = std::llround(before * items.size() / multiple) * multiple;
    slices.push_back(
        {device == 0 ? items.begin : slices.back().end, is_last ? items.end : std::min(items.begin + rows, items.end)});
  }
  return slices;
}

}  // namespace

bool can_share(const HostRegions& regions) {
  // Races are sought within one device's items, and a buffer is current on a device as a whole or not at all.
  const auto is_written_buffer = [](const BoundArray& array) { return array.buffer != nullptr && array.written(); };
  if (regions.obstacle() != nullptr || regions.call.request.descriptor->is_checked() ||
      std::ranges::any_of(regions.arguments.arrays, is_written_buffer)) {
    return false;
  }
  const std::int64_t rows = regions.call.extents.sizes[0];
  const ItemSlice halves[] = {{0, rows / 2}, {rows / 2, rows}};
  return rows > 1 && are_independent(regions, halves);
}

SharedLaunch::SharedLaunch(std::span<Queue* const> queues, const HostRegions& regions,
                           std::atomic<std::uint64_t>& extra_launches)
    : regions_(regions),
      members_(queues.begin(), queues.end()),
      able_(load_kernels()),
      buffers_(regions.arguments.arrays, queues.front()->device, regions.call.scratch),
      extra_launches_(extra_launches) {}

std::vector<bool> SharedLaunch::load_kernels() {
  KernelCall call = regions_.call;
  std::vector<bool> able;
  std::exception_ptr refusal;
  for (const Member& member : members_) {
    call.variant =
        &regions_.arguments.variant_for(*call.request.descriptor, member.queue->device, call.extents, call.items());
    try {
      if (kernel_for(call, *member.queue) == nullptr)
        CodeCache::find_or_load(*call.request.descriptor, *call.variant, member.queue->device);
      able.push_back(true);
    } catch (const unsupported_error&) {
      if (refusal == nullptr) refusal = std::current_exception();
      able.push_back(false);
    }
  }
  if (std::ranges::count(able, true) == 0) std::rethrow_exception(refusal);
  return able;
}

std::vector<double> SharedLaunch::run(ItemSlice items, const std::vector<double>& shares) {
  std::vector<ItemSlice> slices = cut_by_shares(items, shares, regions_.call.extents.cut_multiple(items.size()));
  const std::size_t largest = std::ranges::max_element(slices, {}, &ItemSlice::size) - slices.begin();
  if (!are_independent(regions_, slices)) {
    slices.assign(slices.size(), {});
    slices[largest] = items;
  }
  bool feeds_a_gpu = false;
  for (std::size_t device = 0; device < members_.size(); ++device) {
    if (slices[device].empty()) continue;
    feeds_a_gpu |= members_[device].queue->stages_copies;
    prepare_buffers(members_[device]);
    extra_launches_ += std::exchange(has_started_, true) ? 1 : 0;
  }

  std::vector<double> speeds(members_.size());
  std::vector<std::exception_ptr> failures(members_.size());
  const auto work = [&, start = std::chrono::steady_clock::now(), where = CallSite::where()](std::size_t device) {
    const CallSite site(where);
    try {
      run_part(members_[device], slices[device], feeds_a_gpu);
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      speeds[device] = regions_.call.extents.items_in(slices[device]) / std::max(time.count(), 1e-9);
    } catch (const std::exception&) {
      failures[device] = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> threads;
    for (std::size_t device = 0; device < members_.size(); ++device) {
      if (device != largest && !slices[device].empty()) threads.emplace_back(work, device);
    }
    work(largest);
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure != nullptr) std::rethrow_exception(failure);
  }
  return speeds;
}

// They are only read, and each part is waited for, so no use needs recording.
void SharedLaunch::prepare_buffers(Member& member) {
  if (member.addresses) return;
  member.addresses.emplace(regions_.arguments.arrays.size());
  if (member.queue->accelerator == nullptr) return buffers_.prepare_on_host(/*keep_contents=*/true);
  buffers_.prepare_on_device(*member.queue, *member.addresses);
  member.queue->finish();  // this copy is made once, so it is no part of the device's speed
}

void SharedLaunch::run_part(Member& member, ItemSlice items, bool feeds_a_gpu) {
  Scratch scratch;
  KernelCall part = regions_.call.part(items, scratch, false, ", which shares them with other devices");
  part.shares_cores = feeds_a_gpu;
  part.variant = &regions_.arguments.variant_for(*part.request.descriptor, member.queue->device, part.extents,
                                                 regions_.call.items());
  access::mark(run_launch(*member.queue, part, regions_.arguments, *member.addresses)).wait();
  member.rows_done += items.size();
}

std::vector<double> SharedLaunch::shares() const {
  std::vector<double> shares;
  shares.reserve(members_.size());
  for (const Member& member : members_) shares.push_back(double(member.rows_done) / regions_.call.extents.sizes[0]);
  return shares;
}

}  // namespace lambent::detail
