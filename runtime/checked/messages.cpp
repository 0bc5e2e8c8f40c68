#include "checked/messages.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lambent::detail {

std::string describe_access(const kernel_descriptor& descriptor, std::uint32_t site, std::int64_t position) {
  if ((descriptor.checks->sites[site - 1].flags & site_has_no_index) != 0) return descriptor.faults[site - 1].what;
  const std::int64_t unit = descriptor.checks->sites[site - 1].unit;
  return fmt::format("{}[{}]", descriptor.faults[site - 1].what, position / unit - (position % unit < 0 ? 1 : 0));
}

std::string describe_overrun(const kernel_descriptor& descriptor, std::uint32_t site, const bounds_record& bounds) {
  const checked_site& facts = descriptor.checks->sites[site - 1];
  if (facts.dimension >= 0) {
    return fmt::format("{} at index {} in dimension {}, but its extent there is {}", descriptor.faults[site - 1].what,
                       bounds.position, facts.dimension, bounds.size);
  }
  // An access may start inside, and run over the end.
  const std::int64_t outside =
      bounds.position < 0 ? bounds.position : std::max<std::int64_t>(bounds.position, bounds.size);
  return fmt::format("{}, but its size is {}", describe_access(descriptor, site, outside), bounds.size / facts.unit);
}

}  // namespace lambent::detail
