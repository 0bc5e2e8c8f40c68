// Runs a launch with large host arrays in slices of its first dimension. While one slice runs, the data of the next
// goes to the device and the results of the last come back.
#pragma once

#include "launch/window.hpp"
#include "queue.hpp"

namespace lambent::detail {

class SlicedLaunch {
 public:
  SlicedLaunch(Queue& queue, const KernelCall& call, const Arguments& arguments, HostCopies& copies);

  // False where the launch is small, or the footprints leave little to overlap.
  bool pays() const { return pays_; }

  // Makes the copies too, and takes the downloads off their list. Nothing has happened if it returns false.
  bool run(LoadedKernel& kernel, std::shared_ptr<Timing>& timing);

 private:
  std::size_t choose_count() const;
  ItemSlice slice(std::size_t index) const;
  void find_touched_parts();
  std::span<const HostRange> touched_from(std::size_t first, std::size_t end) const;
  // The start of a copy that must be on the device before a slice runs, or is final once it has.
  HostRange needed_by(std::size_t index, const HostCopy& upload) const;
  HostRange final_after(std::size_t index, const HostCopy& download) const;
  bool overlaps_enough() const;

  Queue& queue_;
  const KernelCall& call_;
  const Arguments& arguments_;
  HostCopies& copies_;
  std::size_t bytes_ = 0;
  std::size_t count_ = 0;
  ScratchVector<HostRange> touched_;  // for each slice, of each array
  bool pays_ = false;
};

}  // namespace lambent::detail
