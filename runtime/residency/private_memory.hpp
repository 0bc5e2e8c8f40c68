// Which host memory may stay on a device: that which the checks see every use of, and the end of.
#pragma once

#include "support/host_range.hpp"

#include <lambent/detail/residency.hpp>

#include <optional>
#include <vector>

namespace lambent::detail {

// Also true of all memory while the thread runs on a stack of the program's own making.
bool may_be_on_stack(HostRange range);

// For memory of unknown origin. It looks at the process once, when it is first asked.
class PrivateMemory {
 public:
  // Empty if it may be a local or a small global, or be seen at another address or in a file. Otherwise the start of
  // its mapping, below which its object cannot start.
  std::optional<std::uintptr_t> find_mapping(HostRange range);

 private:
  std::vector<HostRange> globals_;
  std::vector<HostRange> mappings_;  // those that follow each other are joined
};

}  // namespace lambent::detail
