// What a generated kernel is given for the work that OpenCL C 1.2 cannot spell: sub-groups and atomic additions of
// floats.
#pragma once

#include <lambent/detail/descriptor.hpp>

#include <string>

namespace lambent::detail::opencl {

// Whose functions make sub-groups of 32 items. With `none`, each item is one.
enum class SubGroups { none, nvidia, amd, khronos };

// Whose functions add to a number in global memory. With `by_retries`, the kernel's own loop does.
enum class Additions { by_retries, nvidia, khronos };

struct Dialect {
  SubGroups sub_groups = SubGroups::none;
  Additions of_floats = Additions::by_retries;
  Additions of_doubles = Additions::by_retries;

  // These are for a kernel with such opencl_features. The first goes before its text.
  std::string definitions(std::uint32_t features) const;
  const char* standard_option(std::uint32_t features) const;
};

}  // namespace lambent::detail::opencl
