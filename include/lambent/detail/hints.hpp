// What the headers tell the plugin about code that is right without it. The definitions serve every other compile.
#pragma once

#include <cstdint>

namespace lambent::detail {

enum conversion : int { half_to_float, float_to_half, float_to_bfloat16 };

extern "C" {
// The bits of `result`, which a device may compute from those of `source` in one instruction instead.
inline std::uint32_t lambent_converted(conversion /*kind*/, std::uint32_t /*source*/, std::uint32_t result) noexcept {
  return result;
}

// 70, 80 or 90 in CUDA's code for cards from that sm_ on, and else 0.
inline int lambent_cuda_level() noexcept { return 0; }

// These mark out matmul's three functions, so that the plugin can take them apart. `factor` is 0 or 1.
inline int lambent_starts_factor(int /*factor*/, std::int64_t /*term*/) noexcept { return 1; }
inline void lambent_ends_factor(int /*format*/, std::uint64_t /*element*/, std::int64_t /*terms*/) noexcept {}
inline std::uint64_t lambent_ends_sum(std::uint64_t sum) noexcept { return sum; }

// Only at a level of 80 or more. One of the four sums that mma.m16n8k16 gives to this lane, from its fragments.
inline float lambent_warp_product(int /*format*/, int /*which*/, std::uint32_t, std::uint32_t, std::uint32_t,
                                  std::uint32_t, std::uint32_t, std::uint32_t, float, float, float, float) noexcept {
  return 0;
}
}

}  // namespace lambent::detail
