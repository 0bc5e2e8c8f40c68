// The sizes of tiles, for 32 KiB of first-level and 512 KiB of second-level cache on each core.
#pragma once

#include <cstdint>

namespace lambent::compiler::cpu::tuning {

inline constexpr unsigned max_tiled_instructions = 600;

inline constexpr unsigned product_rows = 144, product_row_bytes = 1024;
inline constexpr unsigned product_block_rows = 12;    // that registers hold at most. Each fewer number divides it
inline constexpr unsigned product_step_bytes = 1024;  // of all that is staged for one row
inline constexpr unsigned max_product_values = 20;    // staged, and kept for each item
inline constexpr unsigned max_block_instructions = 600;
inline constexpr unsigned fewest_product_steps = 20, fewest_product_rows = 4, fewest_product_columns = 8;

inline constexpr unsigned sweep_columns = 4096, sweep_steps = 8;
inline constexpr unsigned fewest_sweep_steps = 32, fewest_sweep_columns = 64, most_sweep_steps = 1 << 24;
inline constexpr unsigned far_stride = 1024;  // in bytes; the processor does not fetch ahead across more

inline constexpr unsigned permuted_column_bytes = 1024, permuted_tile_bytes = 256 << 10;
inline constexpr unsigned permuted_aligned_steps = 8;  // nothing fetches a tile's output ahead, so it had better stream
inline constexpr unsigned max_permuted_loads = 8;
inline constexpr unsigned fewest_permuted_rows = 12, fewest_permuted_columns = 12;

inline constexpr unsigned strip_lanes = 16;  // that are transposed at once
inline constexpr unsigned runs_ahead = 4;    // which are fetched while one is staged

}  // namespace lambent::compiler::cpu::tuning
