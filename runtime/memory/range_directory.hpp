// Which copies of some host memory are current, range by range. A buffer's elements have host addresses too, so this
// serves buffers and the user's own arrays alike.
#pragma once

#include "support/host_range.hpp"

#include <boost/container/small_vector.hpp>

#include <functional>
#include <memory>

namespace lambent::detail {

// Every range given to it lies within the whole.
class RangeDirectory {
 public:
  // A set, with a bit for each copy. The owner numbers those on devices.
  using Copies = std::uint64_t;
  static constexpr Copies host = 1;

  // At first only the host's is current.
  explicit RangeDirectory(HostRange whole);
  RangeDirectory(const RangeDirectory&) = delete;
  RangeDirectory& operator=(const RangeDirectory&) = delete;
  ~RangeDirectory();

  // Whether each byte is current in one of them at least.
  bool is_current(Copies copies, HostRange range) const {
    return parts_ == nullptr ? (everywhere_ & copies) != 0 : is_current_in_parts(copies, range);
  }
  // Whether no byte is current in any of them.
  bool is_stale(Copies copies, HostRange range) const {
    return parts_ == nullptr ? (everywhere_ & copies) == 0 : is_stale_in_parts(copies, range);
  }

  struct Part {
    HostRange range;
    Copies copies;
  };
  // In order, and each alike throughout.
  boost::container::small_vector<Part, 4> parts_of(HostRange range) const;

  // Calls fetch(part, sources) for each part that is stale in `copy`, in order, and notes it as current on return.
  void refresh(Copies copy, HostRange range, const std::function<void(HostRange, Copies)>& fetch);
  // The others become stale.
  void note_written(Copies copy, HostRange range) {
    if (parts_ == nullptr && range.size() == whole_.size()) {
      everywhere_ = copy;
    } else {
      note_written_in_parts(copy, range);
    }
  }
  void note_current(Copies copy, HostRange range);
  void forget(Copies copy, HostRange range);
  void forget(Copies copy) { forget(copy, whole_); }

 private:
  struct Parts;

  bool is_current_in_parts(Copies copies, HostRange range) const;
  bool is_stale_in_parts(Copies copies, HostRange range) const;
  void note_written_in_parts(Copies copy, HostRange range);
  void change_parts(HostRange range, auto&& change);

  HostRange whole_;
  // A launch usually finds and leaves all bytes alike, which then takes no search and no allocation.
  Copies everywhere_ = host;
  std::unique_ptr<Parts> parts_;  // in its place while they differ
};

}  // namespace lambent::detail
