// Tells the algorithms what a device suits, and checks their operands.
#include "backends/backend.hpp"
#include "queue/handles.hpp"
#include "support/extents.hpp"
#include "support/failure.hpp"

#include <lambent/detail/algorithms/runtime.hpp>
#include <lambent/detail/algorithms/tuning.hpp>
#include <lambent/detail/builtins.hpp>
#include <lambent/detail/sequence.hpp>

#include <algorithm>

namespace lambent::detail {

extern "C" {
void lambent_compile_only(std::uint32_t) noexcept {}
void lambent_keep_resident(std::uint32_t) noexcept {}
std::uint32_t lambent_match_byte(std::uint32_t, std::uint32_t) noexcept { return 1; }
void lambent_pause(std::uint32_t) noexcept {}
}

void check_output_length(const char* algorithm, std::size_t length, std::size_t needed, std::source_location where) {
  if (length >= needed) return;
  const CallSite site(where);
  fail<usage_error>("{} has {} results, but its output holds only {}; enlarge the output first", algorithm, needed,
                    length);
}

namespace algorithms {

machine machine_of(const queue& queue) {
  const device target = queue.device();
  const device_info& info = target.info();
  const bool takes_tiles = info.is_gpu && info.max_group_size >= tuning::portable_group_size &&
                           info.max_group_extent[2] >= tuning::portable_group_size &&
                           info.local_memory_bytes >= tuning::portable_local_bytes;
  const strategy best = target.backend() == backend::cuda ? strategy::warp_tiles
                        : takes_tiles                     ? strategy::tiles
                                                          : strategy::blocks;
  const std::size_t vector_bytes = target.backend() != backend::cpu    ? 0
                                   : info.language_version == "avx512" ? 64
                                   : info.language_version == "avx2"   ? 32
                                                                       : 16;
  return {best, info.is_gpu, std::max(info.compute_units, 1), info.local_memory_bytes, vector_bytes};
}

bool has_warps(const queue& queue) { return access::state(queue.device()).sub_group_size() == tuning::warp; }

void check_overlap(const char* algorithm, const char* operands, const footprint& one, const footprint& other,
                   sharing allowed, std::source_location where) {
  if (one.buffer != other.buffer ||
      std::max(one.first, other.first) >= std::min(one.first + one.bytes, other.first + other.bytes))
    return;
  const bool may_coincide = allowed == sharing::same_elements;
  if (may_coincide && one.first == other.first && one.element_size == other.element_size) return;
  const CallSite site(where);
  fail<usage_error>("the {} of {} overlap{}; use separate arrays", operands, algorithm,
                    may_coincide ? " without being the same elements" : "");
}

void check_keys(const char* algorithm, std::size_t keys, std::size_t values, std::source_location where) {
  const CallSite site(where);
  if (values < keys)
    fail<usage_error>("{} has {} keys, but only {} values; give it a value for each key", algorithm, keys, values);
  if (keys > UINT32_MAX)
    fail<unsupported_error>("{} counts its runs in 32 bits, and has {} keys; call it on parts of them", algorithm,
                            keys);
}

std::int64_t check_shape(const extent* extents, std::size_t dimensions, std::source_location where) {
  const CallSite site(where);
  return check_extents({extents, dimensions}, "range").items;
}

void check_value_count(std::size_t values, std::size_t keys, std::source_location where) {
  if (values >= keys) return;
  const CallSite site(where);
  fail<usage_error>("sort_by_key has {} keys, but only {} values; give it a value for each key", keys, values);
}

}  // namespace algorithms
}  // namespace lambent::detail
