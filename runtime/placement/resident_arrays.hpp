// One launch's dealings with the host arrays that its thread has on devices.
#pragma once

#include "placement/host_regions.hpp"
#include "residency/array_copy.hpp"
#include "residency/table.hpp"

namespace lambent::detail {

class ResidentArrays {
 public:
  // For a device that works in the host's memory, brings back what the launch uses. Comes before buffers are locked.
  ResidentArrays(Queue& queue, const KernelCall& call, const Arguments& arguments);
  ResidentArrays(const ResidentArrays&) = delete;
  ResidentArrays& operator=(const ResidentArrays&) = delete;
  ~ResidentArrays() { start_again(); }

  OwnTable table;

  // Null if another array may stay. Otherwise the reason, for the log; it is empty where the user can guess it.
  const char* obstacle() const;
  // Null unless the queue's device has all of it in one piece.
  std::shared_ptr<DeviceCopy> find(HostRange range) const;
  // With the single arrays that have bytes in the range.
  HostRange hull_with_arrays(HostRange range) const;
  // Hands back whatever has bytes in the range.
  void release(HostRange range, const char* cause, const Entry* except = nullptr);
  // The same, but for the single arrays on this device. A larger copy can take those over there.
  void release_unless_growing(HostRange range, const char* cause);
  void take_over_smaller_copies(ArrayCopy& larger);
  // Of the launch's arrays, the new ones that nothing had written before it.
  std::span<const HostRange> blank_arrays() const { return blank_arrays_; }

  // It stays on the device until the launch's end at least.
  void use(const std::shared_ptr<DeviceCopy>& copy);
  bool uses_any() const { return !used_.empty(); }
  void will_write(DeviceCopy& copy, HostRange range, Stores stores) { writes_.push_back({&copy, range, stores}); }
  // Forgets those two.
  void start_again();

  void record(const Mark& launch);
  void record_failure(const Mark& launch);

 private:
  struct Write {
    DeviceCopy* copy;
    HostRange range;
    Stores stores;
  };

  void keep_apart_from_buffers();
  void keep_pointers_as_they_are();
  void bring_to_host();
  void find_blank_arrays();

  Queue& queue_;
  const KernelCall& call_;
  const Arguments& arguments_;
  ScratchVector<std::shared_ptr<DeviceCopy>> used_;
  ScratchVector<Write> writes_;
  ScratchVector<HostRange> blank_arrays_;
};

}  // namespace lambent::detail
