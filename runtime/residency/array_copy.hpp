// One host array on a device, or several that overlap.
#pragma once

#include "residency/device_copy.hpp"

#include <optional>

namespace lambent::detail {

// Only the bytes that kernels have written may be stored to on the host. Where those are not known, the old bytes are
// kept from before the first launch that may write them, and compared when the host needs them, however many launches
// later.
class ArrayCopy final : public DeviceCopy {
 public:
  // The object that the bytes lie in starts no lower than `earliest_start`.
  ArrayCopy(HostRange range, const char* name, std::uintptr_t earliest_start, std::size_t skew, Queue& queue)
      : DeviceCopy(range, name, range, queue, skew), earliest_start_(earliest_start) {}
  ~ArrayCopy() override;

  // The host has written nothing there since it allocated it, so zeros will do in place of an upload.
  void note_blank(HostRange some) { directory_.note_current(blank, some.intersection(range)); }
  // Of one on the same device that lies within it, and that may then go without a copy.
  void take_over(ArrayCopy& smaller);

  std::size_t device_bytes() const override { return DeviceCopy::device_bytes() + old_block_.bytes; }
  bool may_share_object_with(std::uintptr_t address) const override {
    return address >= earliest_start_ && address < range.end;
  }
  HostRange lately_fetched() const override {
    const HostRange last = look_ahead_.last_in(range);
    return !last.empty() && directory_.is_current(on_host, last) ? last : HostRange{};
  }
  bool is_one_array() const override { return true; }
  bool vouches_for(HostRange some) const override;
  void note_array(HostRange array) override;
  void note_narrow_stores() override { has_only_word_stores_ = false; }
  bool tracks_changes(HostRange some) const override;
  void prepare(HostRange some, Use use, CopyReason reason) override;
  bool prepare_for_runs(HostRange some, const std::shared_ptr<WrittenBytes>& runs) override;
  void end_launch() override { is_zeroed_for_launch_ = false; }

 private:
  // For small parts the host keeps the old bytes, which saves two launches for each.
  static constexpr Copies old_on_host = 8, old_on_device = 16;
  // In place of the old bytes, the device has their exclusive or with the new.
  static constexpr Copies flips_on_device = 32;
  static constexpr Copies blank = 64;

  static bool is_tracked(Copies copies) { return copies == on_device || (copies & (old_on_host | old_on_device)) != 0; }

  void fill_between_runs(HostRange part, CopyReason reason);
  void fetch_part(HostRange part, Copies copies, CopyReason reason) override;
  void fetch_flips(HostRange part, Copies copies, CopyReason reason);
  bool compare_in_place(HostRange part, CopyReason reason);
  std::byte* old_bytes(HostRange part);
  DeviceAddress old_address(HostRange part);

  struct Array {
    HostRange range;
  };

  std::uintptr_t earliest_start_;
  std::vector<Array> arrays_;  // between which may lie no memory at all
  std::shared_ptr<WrittenBytes> runs_;
  bool is_zeroed_for_launch_ = false;
  bool has_only_word_stores_ = true;
  std::optional<HostMemory> old_memory_;
  Block old_block_;
};

}  // namespace lambent::detail
