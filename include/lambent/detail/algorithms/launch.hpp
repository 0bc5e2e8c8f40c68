// Chooses a strategy for a device, and launches kernels that are compiled only for the devices that take it.
#pragma once

#include <lambent/detail/algorithms/operands.hpp>
#include <lambent/detail/algorithms/runtime.hpp>
#include <lambent/detail/algorithms/tuning.hpp>
#include <lambent/detail/builtins.hpp>
#include <lambent/detail/unrolling.hpp>
#include <lambent/parallel_for.hpp>

#include <cstddef>
#include <cstdint>
#include <source_location>
#include <type_traits>

namespace lambent::detail::algorithms {

inline constexpr std::uint32_t for_gpus = for_cuda | for_opencl;

constexpr std::int64_t pieces(std::int64_t count, std::int64_t size) { return (count + size - 1) / size; }

template <class T>
constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}
template <class T>
constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

// Cuts [0, total) into at most `most` parts, each of whole granules but for the last.
template <std::int64_t Granule>
struct partition {
  partition(std::int64_t length, std::int64_t most)
      : total(length), granules(larger<std::int64_t>(pieces(pieces(length, Granule), most), 1)) {}

  std::int64_t count() const { return pieces(total, granules * Granule); }
  std::int64_t begin(std::int64_t part) const { return part * granules * Granule; }
  std::int64_t end(std::int64_t part) const { return smaller(begin(part + 1), total); }

  std::int64_t total, granules;
};

inline partition<tuning::min_gpu_block> cut_into_blocks(const machine& device, std::int64_t total,
                                                        std::int64_t per_unit = tuning::blocks_per_unit) {
  const std::int64_t worthwhile = device.is_gpu ? total : total / tuning::min_block;
  return {total, larger<std::int64_t>(smaller(worthwhile, device.units * per_unit), 1)};
}

template <std::uint32_t Targets, int GroupSize, class Body>
struct targeted {
  // `host` runs the blocks, which are groups of one.
  static constexpr bool lambent_never_on_host = GroupSize != 1;

  void operator()(item<1, GroupSize> it) const {
    lambent_compile_only(Targets);
    body(it);
  }

  Body body;
};

inline namespace LAMBENT_LAUNCH_NAMESPACE {

// Whether tiles are compiled for an algorithm that keeps values of these types. If not, blocks serve GPUs too.
template <class... T>
inline constexpr bool has_tiles =
#ifdef __LAMBENT__
    ((sizeof(T) <= tuning::max_tile_element_bytes) && ...);
#else
    false;
#endif

// Whether `cpu` has several items share each block of a source. LLVM vectorises only simple functions along a loop.
// With checks, `host` runs the plain blocks' code for `cpu`, so that must exist.
template <class Source>
inline constexpr bool shares_blocks =
#ifdef __LAMBENT_CHECK__
    false;
#else
    has_tiles<typename Source::value_type> && is_computed<Source>();
#endif

template <std::uint32_t Targets, int GroupSize, class Body>
event for_each_group(const queue& queue, std::int64_t groups, const Body& body, std::source_location where) {
  return lambent::parallel_for(queue, nd_range{groups * GroupSize, GroupSize}, targeted<Targets, GroupSize, Body>{body},
                               where);
}

// Groups of one item, so that every driver spreads the blocks over its threads, and vectorises within each.
template <bool HasTiles, bool ServesCpu = true, class Body>
event for_each_block(const queue& queue, std::int64_t blocks, const Body& body, std::source_location where) {
  constexpr std::uint32_t targets = !HasTiles ? for_all : ServesCpu ? for_cpu | for_opencl : for_opencl;
  return for_each_group<targets, 1>(queue, blocks, [body](item<1, 1> it) { body(it.group_id()); }, where);
}

template <class Word>
void clear(const queue& queue, const buffer<Word>& words, std::source_location where) {
  lambent::parallel_for(queue, words.size(), [words](std::int64_t i) { words[i] = 0; }, where);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::algorithms
