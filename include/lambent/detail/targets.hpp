// Which devices get code. For --targets, lambent-c++ defines __LAMBENT_TARGETS__ as a sum of kernel_targets.
#pragma once

#include <lambent/detail/linkage.hpp>

namespace lambent::detail {

// The last three narrow for_cpu, and are in the order of cpu_isa.
enum kernel_targets : unsigned {
  for_cuda = 1,
  for_opencl = 2,
  for_cpu = 4,
  for_all = 7,
  without_baseline = 8,
  without_avx2 = 16,
  without_avx512 = 32,
};

// Keeps the default choice of device among these.
LAMBENT_API bool note_file_targets(unsigned targets) noexcept;

#if defined(__LAMBENT__) && defined(__LAMBENT_TARGETS__)
inline namespace LAMBENT_LAUNCH_NAMESPACE {

inline constexpr unsigned file_targets = __LAMBENT_TARGETS__;
inline const bool has_noted_targets = note_file_targets(file_targets);

}  // namespace LAMBENT_LAUNCH_NAMESPACE
#endif

}  // namespace lambent::detail
