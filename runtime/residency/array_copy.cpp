#include "residency/array_copy.hpp"

#include "backends/unloading.hpp"
#include "support/failure.hpp"
#include "support/parallel_copy.hpp"
#include "support/scope_exit.hpp"
#include "transfer/selection.hpp"
#include "transfer/store_changes.hpp"
#include "transfer/xor_kernel.hpp"

namespace lambent::detail {
namespace {

constexpr std::size_t small_part_bytes = std::size_t{128} << 10;

// A part must not be flipped twice, so a copy that fails halfway has to know which are done.
class Flips final : public Selection {
 public:
  explicit Flips(bool in_words) : in_words_(in_words) {}

  void deliver(HostRange part, const std::byte* arrived) const override {
    store_flips(part, arrived, in_words_);
    const std::lock_guard lock(mutex_);
    delivered.push_back({part});
  }

  struct Part {
    HostRange range;
  };
  mutable std::vector<Part> delivered;

 private:
  bool in_words_;
  mutable std::mutex mutex_;
};

class ChangedSelection final : public Selection {
 public:
  ChangedSelection(HostRange range, const std::byte* old, bool in_words)
      : range_(range), old_(old), in_words_(in_words) {}

  void deliver(HostRange part, const std::byte* arrived) const override {
    store_changes(part, old_ + (part.begin - range_.begin), arrived, in_words_);
  }

 private:
  HostRange range_;
  const std::byte* old_;
  bool in_words_;
};

}  // namespace

ArrayCopy::~ArrayCopy() {
  if (drivers_unloading()) return;
  ignoring_errors([&] { wait_for_uploads(); });
  if (old_block_.memory != nullptr) queue().pool().give_back(old_block_, {queue().mark()});
}

void ArrayCopy::take_over(ArrayCopy& smaller) {
  // Two sets of runs cannot be told apart.
  if (smaller.runs_ != nullptr && runs_ != nullptr) smaller.hand_back("a launch uses it with other bounds");
  smaller.begin_launch(queue());
  if (smaller.old_block_.memory != nullptr)
    XorKernel(queue()).copy(old_address(smaller.range), smaller.old_address(smaller.range), smaller.range.size());
  for (const auto& [part, copies] : smaller.directory_.parts_of(smaller.range)) {
    if ((copies & old_on_host) != 0) std::memcpy(old_bytes(part), smaller.old_bytes(part), part.size());
  }
  take_bytes_of(smaller);
  if (runs_ == nullptr) runs_ = smaller.runs_;
  has_only_word_stores_ &= smaller.has_only_word_stores_;
  for (const Array array : smaller.arrays_) note_array(array.range);
}

std::byte* ArrayCopy::old_bytes(HostRange part) {
  if (!old_memory_) old_memory_.emplace(range.size(), HostMemory::sparse);
  return old_memory_->data() + (part.begin - range.begin);
}

DeviceAddress ArrayCopy::old_address(HostRange part) {
  if (old_block_.memory == nullptr) old_block_ = take_block();
  return {old_block_.memory, offset_of(part.begin)};
}

bool ArrayCopy::vouches_for(HostRange some) const {
  return std::ranges::any_of(arrays_, [&](Array array) { return array.range.contains(some); });
}

void ArrayCopy::note_array(HostRange array) {
  if (vouches_for(array)) return;
  arrays_.push_back({array});
  merge_close(arrays_, 1);
}

bool ArrayCopy::tracks_changes(HostRange some) const {
  return std::ranges::all_of(directory_.parts_of(some), is_tracked, &RangeDirectory::Part::copies);
}

void ArrayCopy::prepare(HostRange some, Use use, CopyReason reason) {
  if (use == Use::overwrite) return;
  for (auto [part, copies] : directory_.parts_of(some)) {
    if (copies == runs_on_device) {
      fill_between_runs(part, reason);
      continue;
    }
    if ((copies & flips_on_device) != 0) {  // after a failed copy
      fetch_flips(part, copies, reason);
      copies = on_host | on_device;
    }
    if ((copies & blank) != 0 && (part.begin | part.end) % sizeof(std::uint32_t) == 0) {
      queue().stream().zero(at(part.begin), part.size());
      last_use_ = queue().mark();
      directory_.note_written(copies = on_device, part);
    }
    if ((copies & on_device) == 0) {
      // From the old bytes, so that the two agree even while another thread changes its own.
      const bool is_small = part.size() <= small_part_bytes;
      const void* from = is_small ? std::memcpy(old_bytes(part), part.data(), part.size()) : part.data();
      upload({range_at(from, part.size()), at(part.begin), reason});
      directory_.note_written(copies = on_host | on_device | (is_small ? old_on_host : 0), part);
    }
    if (use == Use::read || is_tracked(copies)) continue;
    const DeviceAddress old = old_address(part);
    XorKernel(queue()).copy(old, at(part.begin), part.size());
    last_use_ = queue().mark();
    directory_.note_current(old_on_device, part);
  }
}

bool ArrayCopy::prepare_for_runs(HostRange some, const std::shared_ptr<WrittenBytes>& runs) {
  const bool is_blank = directory_.is_stale(~on_host, range);
  if (!is_blank || is_zeroed_for_launch_)
    return runs_ != nullptr && *runs_ == *runs && (is_blank || directory_.is_current(runs_on_device, some));
  queue().stream().zero(at(range.begin) + -offset_of(range.begin), DeviceCopy::device_bytes());
  last_use_ = queue().mark();
  runs_ = runs;
  return is_zeroed_for_launch_ = true;
}

// The host's bytes in the runs are of no more use. As zeros, they let one exclusive or join the two sides.
void ArrayCopy::fill_between_runs(HostRange part, CopyReason reason) {
  const DeviceAddress old = old_address(part);
  XorKernel kernel(queue());
  const auto clear = [&](std::size_t offset, std::size_t length) {
    runs_->clear({part.begin + offset, part.begin + offset + length});
  };
  part.size() > small_part_bytes ? for_bytes_in_parallel(part.size(), clear) : clear(0, part.size());
  upload({part, old, reason});
  kernel.flip(at(part.begin), old, part.size());
  last_use_ = queue().mark();
  directory_.note_written(on_device | old_on_device, part);
}

void ArrayCopy::fetch_flips(HostRange part, Copies copies, CopyReason reason) {
  if ((copies & flips_on_device) == 0) {
    XorKernel(queue()).flip(old_address(part), at(part.begin), part.size());
    directory_.note_written(on_device | flips_on_device, part);
  }
  const auto flips = std::make_shared<Flips>(has_only_word_stores_);
  const ScopeExit note_delivered([&] {
    merge_close(flips->delivered, 1);
    for (const auto& [done] : flips->delivered) directory_.note_written(on_host | on_device, done);
  });
  download({part, old_address(part), reason, flips});
}

// Where the device's memory is the host's, that saves a pass.
bool ArrayCopy::compare_in_place(HostRange part, CopyReason reason) {
  const std::shared_ptr<std::byte> old = queue().stream().map(old_address(part), part.size(), /*overwrites=*/false);
  if (old == nullptr) return false;
  download({part, at(part.begin), reason, std::make_shared<ChangedSelection>(part, old.get(), has_only_word_stores_)});
  directory_.note_written(on_host | on_device, part);
  return true;
}

void ArrayCopy::fetch_part(HostRange part, Copies copies, CopyReason reason) {
  if (copies == runs_on_device) {
    download({part, at(part.begin), reason, runs_});
    return directory_.note_written(on_host, part);
  }
  const bool is_large = part.size() > small_part_bytes;
  if (is_large && (copies & old_on_device) != 0 && compare_in_place(part, reason)) return;
  if ((copies & flips_on_device) != 0 || (is_large && (copies & old_on_device) != 0))
    return fetch_flips(part, copies, reason);
  if (is_large && copies == on_device) {
    download({part, at(part.begin), reason});
    return directory_.note_written(on_host | on_device, part);
  }

  std::byte* old = old_bytes(part);
  if (copies == on_device) {
    download({range_at(old, part.size()), at(part.begin), reason});
    std::memcpy(part.data(), old, part.size());
  } else {
    if ((copies & old_on_host) == 0) {
      download({range_at(old, part.size()), old_address(part), reason});
      directory_.note_written(on_device | old_on_host, part);
    }
    const auto arrived = std::make_unique_for_overwrite<std::byte[]>(part.size());
    download({range_at(arrived.get(), part.size()), at(part.begin), reason});
    store_changes(part, old, arrived.get(), has_only_word_stores_);
    std::memcpy(old, arrived.get(), part.size());
  }
  directory_.note_written(on_host | on_device | old_on_host, part);
}

}  // namespace lambent::detail
