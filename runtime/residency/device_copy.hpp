// Host memory that has a copy on one device, and which of the two has the newest bytes.
#pragma once

#include "residency/entry.hpp"
#include "residency/look_ahead.hpp"
#include "transfer/written_bytes.hpp"

namespace lambent::detail {

// Of some bytes, those that a kernel writes.
enum class Stores { all, any, runs };

// What the device holds has addresses of the host too, its *places*. They are the bytes' own, unless those are packed.
class DeviceCopy : public Entry {
 public:
  ~DeviceCopy() override;

  std::uint64_t last_used = 0;  // by the clock of the device's pool

  // Null if it is another kind of entry.
  static DeviceCopy* from(Entry& entry) {
    return entry.kind == Kind::device_copy ? static_cast<DeviceCopy*>(&entry) : nullptr;
  }

  bool is_on(const Accelerator& device) const { return last_use_.queue->accelerator == &device; }
  bool keeps_alignment() const { return skew_ == 0; }
  virtual std::size_t device_bytes() const { return block_.bytes; }
  // Whether all of that lies in it, as it does on the host.
  virtual bool holds(HostRange some) const { return range.contains(some); }
  DeviceAddress address_of(std::uintptr_t host_address) const { return at(place_of(host_address)); }

  // A launch takes these steps.
  void begin_launch(Queue& queue);
  virtual void note_array(HostRange /*array*/) {}
  // The kernel may write parts of 32-bit words.
  virtual void note_narrow_stores() {}
  // Whether the kernel's writes there can be told from other bytes, with no more work.
  virtual bool tracks_changes(HostRange some) const = 0;
  // With `write`, the kernel may leave any of the bytes alone.
  virtual void prepare(HostRange some, Use use, CopyReason reason) = 0;
  // Instead, for a kernel that only stores to known runs, and so needs no upload. Returns false if it declines.
  virtual bool prepare_for_runs(HostRange /*some*/, const std::shared_ptr<WrittenBytes>& /*runs*/) { return false; }
  void record_use(const Mark& launch) { last_use_ = launch; }
  virtual void end_launch() {}
  void record_write(HostRange some, Stores stores);
  // For a kernel that may have run or not. Where the host has the old bytes, those count.
  void record_failed_write(HostRange some);

  // Of some bytes, the shares that are stale on the device and on the host.
  std::pair<double, double> missing_shares(HostRange some) const;

  bool is_ahead_of_host() const override { return !directory_.is_current(on_host, places_); }
  bool is_ready(HostRange some, Use use) override;
  void make_ready(HostRange some, Use use, const char* cause) override;
  void hand_back(const char* cause) override;
  std::size_t weight() const override { return places_.size(); }

 protected:
  using Copies = RangeDirectory::Copies;
  static constexpr Copies on_host = RangeDirectory::host, on_device = 2;
  // The device has the runs, with zeros between them, and the host has the rest.
  static constexpr Copies runs_on_device = 4;

  // Throws out_of_memory.
  DeviceCopy(HostRange range, const char* name, HostRange places, Queue& queue, std::size_t skew = 0);

  virtual std::uintptr_t place_of(std::uintptr_t host_address) const { return host_address; }
  // Around those of its bytes within `some`.
  virtual HostRange places_of(HostRange some) const { return some.intersection(range); }
  // Brings the host up to date at places that are alike in the directory, and notes that there.
  virtual void fetch_part(HostRange places, Copies copies, CopyReason reason) = 0;

  // Copies its bytes and what it knows of them, on the device.
  void take_bytes_of(DeviceCopy& smaller);
  Queue& queue() const { return *last_use_.queue; }
  DeviceAddress at(std::uintptr_t place) const { return {block_.memory, offset_of(place)}; }
  // Its places are aligned on the device as they are on the host, less the skew.
  std::size_t offset_of(std::uintptr_t place) const {
    return place - places_.begin + (places_.begin - skew_) % buffer_alignment;
  }
  Block take_block() const;
  void fetch(HostRange places, const char* cause);
  void upload(const HostCopy& copy);
  void download(const HostCopy& copy);
  void wait_for_uploads() { std::exchange(uploaded_, {}).wait(); }

  const HostRange places_;
  const std::size_t skew_;
  RangeDirectory directory_;
  Mark last_use_;
  LookAhead look_ahead_;

 private:
  Block block_;
  Mark uploaded_;  // until then, host memory is being read
};

}  // namespace lambent::detail
