// The algorithms' constants, chosen by measuring benchmarks/algorithms on an H100 and on an AMD EPYC.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lambent::detail::algorithms {

// A tile is cut into one span for each team of `lanes` items. A span has `rows` rows, and of each row an item takes
// `width` neighbouring elements.
struct tile_shape {
  int group_size, lanes, rows, width;
  int resident = 0;  // how many groups a compute unit's registers should hold, if that matters

  constexpr int per_item() const { return rows * width; }
  constexpr int size() const { return group_size * per_item(); }
  constexpr int teams() const { return group_size / lanes; }
  constexpr int span() const { return lanes * per_item(); }
};

namespace tuning {

inline constexpr int warp = 32;
inline constexpr int access_bytes = 16;

// A GPU works on larger elements in blocks, as does one without these resources.
inline constexpr std::size_t max_tile_element_bytes = 64;
inline constexpr int portable_group_size = 256;
inline constexpr std::size_t portable_local_bytes = 32 << 10;

// How many elements of `bytes` fit in `budget`, from 1 to `most`.
constexpr int fitting(std::size_t budget, std::size_t bytes, int most) {
  const int count = static_cast<int>(budget / bytes);
  return count < 1 ? 1 : count > most ? most : count;
}

// Rows of whole accesses, up to `per_item` elements for each item.
constexpr tile_shape in_rows(int group_size, int per_item, std::size_t bytes_in_memory, int resident = 0) {
  const int width = fitting(access_bytes, bytes_in_memory, per_item);
  return {group_size, warp, per_item / width, width, resident};
}

constexpr tile_shape without_sub_groups(int per_item) { return {portable_group_size, 1, 1, per_item}; }

// `bytes` is the size of the values that the kernel keeps, and `bytes_in_memory` of those that it loads.
constexpr tile_shape unordered_reduce(std::size_t bytes_in_memory) {
  return in_rows(portable_group_size, fitting(64, bytes_in_memory, 64), bytes_in_memory);
}
// OpenCL's compilers do not know the alignment, and so merge no loads.
constexpr tile_shape portable_unordered_reduce(std::size_t bytes_in_memory) {
  return {portable_group_size, warp, fitting(64, bytes_in_memory, 16), 1};
}
constexpr tile_shape warp_reduce(std::size_t bytes, std::size_t bytes_in_memory) {
  const int width = fitting(access_bytes, bytes_in_memory, 16);
  return {256, warp, fitting(64, bytes, 4), width};
}
constexpr tile_shape warp_scan(std::size_t bytes, std::size_t bytes_in_memory) {
  return in_rows(256, fitting(160, bytes, 40), bytes_in_memory, bytes <= 4 ? 3 : 0);
}
constexpr tile_shape warp_scan_by_key(std::size_t bytes, std::size_t bytes_in_memory, bool stores_every_sum) {
  if (bytes <= 4 && stores_every_sum) return in_rows(256, 16, bytes_in_memory, 3);
  if (bytes <= 4) return in_rows(256, 32, bytes_in_memory, 2);
  return in_rows(256, fitting(128, bytes, 32), bytes_in_memory);
}
constexpr tile_shape warp_select(std::size_t bytes, std::size_t bytes_in_memory) {
  return in_rows(256, fitting(128, bytes, 32), bytes_in_memory);
}
constexpr tile_shape portable_scan(std::size_t bytes) { return without_sub_groups(fitting(32, bytes, 16)); }
constexpr tile_shape histogram(std::size_t bytes_in_memory) {
  return in_rows(portable_group_size, fitting(64, bytes_in_memory, 32), bytes_in_memory);
}
// `bytes` is the larger of a key and a value.
constexpr tile_shape radix_sort(std::size_t bytes) { return {256, warp, fitting(144, bytes, 36), 1, 2}; }
constexpr tile_shape portable_radix_sort(std::size_t bytes) { return {256, warp, fitting(64, bytes, 16), 1}; }
// An odd count keeps the items on different banks of local memory.
constexpr tile_shape merge_sort(std::size_t bytes) {
  return {portable_group_size, 1, 1, (fitting(68, bytes, 17) - 1) | 1, bytes <= 4 ? 4 : 0};
}

inline constexpr std::int64_t reduce_groups_per_unit = 32;
inline constexpr std::int64_t portable_scan_groups_per_unit = 8;
inline constexpr std::int64_t histogram_groups_per_unit = 12;
constexpr unsigned histogram_counters(std::size_t local_bytes) {
  return local_bytes > portable_local_bytes ? 8192 : 4096;
}

// In nanoseconds: how long a scan's group waits before it first looks back, since polling slows the groups that it
// waits for, and how long a group gives way when it finds that an earlier one has not published yet.
inline constexpr std::uint32_t look_back_delay = 1200;
inline constexpr std::uint32_t look_back_pause = 200;

// In elements. A shorter block would cost more to hand to a thread than to work through.
inline constexpr std::int64_t min_block = 4096;
inline constexpr std::int64_t min_gpu_block = 16;
inline constexpr std::int64_t blocks_per_unit = 8;
// On `cpu`, so many items share a block whose elements a function computes, so that it is vectorised across them.
inline constexpr int items_in_block = 16, items_in_turn = 128;
inline constexpr int counted_in_a_turn = 512;
inline constexpr std::int64_t insertion_run = 8;
// A sum that may round is made in runs, which are then combined in pairs. A loop that calls the user's code may not
// have been vectorised.
inline constexpr std::int64_t serial_run = 128;
inline constexpr std::size_t vectors_in_a_run = 1024;
inline constexpr std::int64_t doubtful_vector_run = 4096;
inline constexpr std::size_t max_pairwise_bytes = 256;
// From these mean lengths on, a segment goes to a warp or a group; or to a group where there are no warps.
inline constexpr std::int64_t segment_for_warp = 12;
inline constexpr std::int64_t segment_for_group = 2048;
inline constexpr std::int64_t segment_for_items = 64;
// The elements that one item folds when they do not all fit the device.
inline constexpr std::int64_t streamed_block = 1024;
// In bytes: a block of the merge sort, and its copy, stay in the second-level cache.
inline constexpr std::size_t merge_block_bytes = 64 << 10;

}  // namespace tuning
}  // namespace lambent::detail::algorithms
