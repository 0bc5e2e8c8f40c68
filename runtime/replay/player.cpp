#include "replay/player.hpp"

#include "backends/unloading.hpp"
#include "launch/dispatch.hpp"
#include "observe/log.hpp"
#include "placement/report.hpp"
#include "queue/driver_room.hpp"
#include "support/arithmetic.hpp"
#include "support/failure.hpp"
#include "transfer/copier.hpp"

#include <algorithm>
#include <bit>

namespace lambent::detail {
namespace {

// A short step is repeated within one replay, since starting a replay costs as much as several kernels in it.
constexpr std::int64_t kernels_per_replay = 64;

}  // namespace

Player::Player(const Recording& recording) : recording_(recording), queue_(*recording.queue) {}

Player::~Player() {
  if (drivers_unloading()) return;
  for (const Block& block : blocks_) queue_.pool().give_back(block, {queue_.mark()});
}

void Player::prepare(HeldBuffers& buffers, std::int64_t phase) {
  first_phase_ = phase;
  if (!placed_) place_arrays();
  placed_ = true;
  if (queue_.accelerator == nullptr || recording_.has_opaque_body) {
    buffers.prepare_on_host(/*keep_contents=*/true);
  } else {
    buffers.prepare_on_device(queue_, addresses_);
  }
}

void Player::place_arrays() {
  addresses_.assign(recording_.arrays.size(), {});
  for (std::size_t index = 0; index < addresses_.size(); ++index) {
    const BoundArray& array = recording_.arrays[index];
    if (queue_.accelerator == nullptr) {
      addresses_[index] = {array.range.data()};
    } else if (array.buffer == nullptr && array.used()) {
      const std::size_t misalignment = array.range.begin % buffer_alignment;
      addresses_[index] = allocate(misalignment + array.range.size(), array.path->name) + misalignment;
      Copier(queue_, array.range.size())
          .upload({array.range, addresses_[index], {array.path->name, "a recorded kernel reads it"}});
      queue_.finish();  // the body may be gone before the run ends
    }
  }
  if (queue_.accelerator == nullptr) return;
  if (recording_.has_report) report_ = allocate(Report::most_bytes, "the fault record");
  // A replay hides its kernels from the logs.
  uses_replays_ = queue_.accelerator->can_capture() && !is_synchronous() && !logs(Topic::launches) &&
                  !logs(Topic::profile) && !tracing();
  if (uses_replays_ && recording_.reads_pass) pass_counter_ = allocate(sizeof(std::int64_t), "the pass counter");
}

DeviceAddress Player::allocate(std::size_t bytes, const char* purpose) {
  return {blocks_.emplace_back(queue_.pool().take(bytes, queue_, purpose)).memory};
}

void Player::with_call(const RecordedKernel& kernel, std::int64_t pass, DeviceAddress counter, auto&& use) const {
  const CallSite site(kernel.request.where);
  const kernel_descriptor* descriptor = kernel.request.descriptor;
  Scratch scratch;
  auto values = scratch.vector<std::uint64_t>(kernel.values.size());
  for (std::size_t index = 0; index < kernel.values.size(); ++index) {
    const value_kind kind = descriptor->values[index].kind;
    values.push_back(kind == value_kind::pass           ? static_cast<std::uint64_t>(pass)
                     : kind == value_kind::pass_counter ? counter.flat()
                                                        : kernel.values[index]);
  }
  KernelCall call{.request = kernel.request,
                  .extents = kernel.extents,
                  .scratch = scratch,
                  .variant = kernel.variant,
                  .values = values,
                  .groups = kernel.groups ? &*kernel.groups : nullptr,
                  .pass = pass,
                  .instrumentation = kernel.instrumentation,
                  .table_bytes = kernel.table_bytes};
  if (descriptor != nullptr) call.arrays = std::span(addresses_).subspan(kernel.first_array, descriptor->arrays.count);
  use(call);
}

std::shared_ptr<Timing> Player::launch(const RecordedKernel& kernel, std::int64_t pass) {
  std::shared_ptr<Timing> timing;
  with_call(kernel, pass, {}, [&](KernelCall& call) {
    const kernel_descriptor* descriptor = kernel.request.descriptor;
    if (descriptor == nullptr) {
      timing = dispatch(queue_, nullptr, call);
      return;
    }
    Report report(*descriptor);
    const bool reports_on_device = descriptor->has_record() && kernel.loaded != nullptr;
    if (descriptor->has_record()) call.fault = reports_on_device ? report_ : DeviceAddress{&report.record()};
    if (reports_on_device) queue_.stream().zero(report_, sizeof(fault_record));
    timing = dispatch(queue_, kernel.loaded, call);
    if (reports_on_device) report.fetch(queue_, report_);
    report.deliver(queue_.device);
  });
  return timing;
}

void Player::zero_new_buffers(Stream* stream) {
  for (Buffer* buffer : recording_.zeroed) {
    if (recording_.has_opaque_body) {
      const std::lock_guard lock(buffer->mutex);
      buffer->prepare_on_host(Use::overwrite, {"a buffer", "the step makes it"});
    } else if (stream != nullptr) {
      const auto array =
          std::ranges::find_if(recording_.arrays, [&](const BoundArray& each) { return each.buffer == buffer; });
      stream->zero({addresses_[array - recording_.arrays.begin()].memory}, round_up(buffer->host.size(), 4));
      continue;
    }
    std::memset(buffer->host.data(), 0, buffer->host.size());
  }
}

Replay& Player::replay_of(std::int64_t phase, std::int64_t passes) {
  std::unique_ptr<Replay>& replay = replays_[{phase, passes}];
  if (replay != nullptr) return *replay;
  replay = queue_.accelerator->capture(pass_counter_, [&](Stream& stream) {
    for (std::int64_t pass = 0; pass < passes; ++pass) {
      zero_new_buffers(&stream);
      for (std::int64_t number = 0; number < recording_.kernels_per_pass(); ++number) {
        const RecordedKernel& kernel = recording_.kernel_of(phase + pass, number);
        with_call(kernel, pass, pass_counter_,
                  [&](KernelCall& call) { detail::submit(queue_, stream, *kernel.loaded, call, false); });
      }
    }
  });
  return *replay;
}

void Player::submit(std::int64_t first_pass, std::int64_t passes, Timings& timings) {
  const auto keep = [&](std::shared_ptr<Timing> timing) {
    if (queue_.profiling) timings.push_back(std::move(timing));
  };
  const std::int64_t kernels = recording_.kernels_per_pass(), end = first_pass + passes;
  if (kernels == 0) return;
  const std::int64_t period = recording_.rotation->period();
  const std::int64_t unrolled = std::max<std::int64_t>(kernels_per_replay / kernels, 1);
  for (std::int64_t pass = first_pass, count = 1; pass < end; pass += count) {
    const std::int64_t phase = (first_phase_ + pass % period) % period;
    if (!uses_replays_) {
      zero_new_buffers(queue_.accelerator != nullptr ? &queue_.stream() : nullptr);
      for (std::int64_t number = 0; number < kernels; ++number) keep(launch(recording_.kernel_of(phase, number), pass));
      continue;
    }
    // Few sizes, so that few replays are built.
    count = end - pass >= unrolled ? unrolled : static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(end - pass));
    const Activity activity("replay", nullptr);
    std::shared_ptr<Timing> timing =
        start_making_room(queue_, [&] { return replay_of(phase, count).launch(queue_.stream(), pass, queue_.timed); });
    queue_.accounting.count_launches(count * kernels, timing, activity);
    keep(std::move(timing));
  }
  if (is_synchronous()) queue_.finish();
}

}  // namespace lambent::detail
