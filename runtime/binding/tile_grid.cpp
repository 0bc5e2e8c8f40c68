#include "binding/tile_grid.hpp"

#include "addresses/footprint.hpp"
#include "backends/group_shape.hpp"
#include "support/arithmetic.hpp"
#include "support/environment.hpp"

#include <algorithm>
#include <bit>

namespace lambent::detail {
namespace {

// Measured on Hopper. A unit is one of the device's multiprocessors.
constexpr std::int64_t threads_that_fill_a_unit = 768, groups_that_fill_a_unit = 3;
constexpr std::int64_t units_for_a_product_tile = 6;  // with more, tiles leave too many idle
constexpr std::int64_t shortest_column_run = 16, longest_row_run = 128;
// Of a row, in steps. One that is only read comes in several, so that loads and steps overlap.
constexpr std::int64_t longest_written_piece = 128, shortest_read_piece = 16, longest_read_piece = 64;

constexpr std::uint64_t sector_bytes = 32;

// Below this, a thread does better by itself. The cache serves it well for short rows that it only reads, unless their
// length puts those of a warp in one bank.
std::int64_t fewest_steps(tile_kind kind) {
  switch (kind) {
    case tile_kind::product:
    case tile_kind::window: return 3;
    case tile_kind::written_rows: return 8;
    case tile_kind::joined_rows: return 14;
    case tile_kind::read_rows: return 56;
    default: return 32;
  }
}

}  // namespace

TileGrid::TileGrid(const gpu_tiles& tiles, std::span<const DeviceAddress> arrays,
                   std::span<const std::uint64_t> own_values, const Extents& extents, ItemSlice items,
                   const device_info& device, Scratch& scratch)
    : values(scratch.vector<std::uint64_t>(own_values.size() + unflattened_value_count)),
      tiles_(tiles),
      device_(device),
      own_count_(own_values.size()),
      items_(extents.items_in(items)),
      first_(items.begin),
      ends_{items.end, extents.sizes[1], extents.sizes[2]} {
  for (const std::uint64_t value : own_values) values.push_back(value);
  values.resize(own_count_ + (tiles.row_length >= 0 ? unflattened_value_count : tile_value_count));
  if (tiles.row_length >= 0) unflatten(items);
  if (!is_right_) return;
  added(tile_first) = first_;
  std::ranges::copy(ends_, &added(tile_ends));
  if (tiles.loop_steps >= 0) loop_steps_ = value_of_step(tiles.numbers.begin(), tiles.loop_steps, values);

  groups.dimensions = tiles.group_dimensions();
  if (tiles.has_runs()) {
    items_in_tile_ = choose_run();
    added(tile_run_log2) = std::countr_zero<std::uint64_t>(items_in_tile_);
    groups.items = groups.sizes[0] = divide_up((ends_[0] - first_) * ends_[1] * ends_[2], items_in_tile_);
    return;
  }
  std::array<std::int64_t, 3> starts{first_, 0, 0};
  if (tiles.first_store >= 0 && !arrays.empty()) {
    const DeviceAddress first =
        arrays[tiles.stored_array] + value_of_step(tiles.numbers.begin(), tiles.first_store, values);
    added(tile_lead) = first.offset % sector_bytes / tiles.stored_size;
    starts[tiles.across] = -std::int64_t(added(tile_lead));
  }
  for (std::uint32_t dimension = 0; dimension < tiles.dimensions; ++dimension) {
    const std::int64_t count = divide_up(ends_[dimension] - starts[dimension], tiles.extents[dimension]);
    groups.sizes[tiles.place_of(dimension)] = count;
    groups.items *= count;
    items_in_tile_ *= tiles.extents[dimension];
  }
}

void TileGrid::unflatten(ItemSlice items) {
  const std::int64_t length = value_of_step(tiles_.numbers.begin(), tiles_.row_length, values);
  is_right_ = length >= tiles_.shortest_row && items.end <= tiles_.index_limit - length;
  if (!is_right_) return;
  const std::int64_t last = items.end - 1;
  added(tile_row_length) = length;
  added(tile_first_row) = first_ = items.begin / length;
  added(tile_first_column) = items.begin % length;
  added(tile_last_row) = last / length;
  added(tile_last_column) = last % length;
  ends_ = {last / length + 1, length, 1};
}

// A tile takes a fixed number of steps at a time, so the more items it has, the shorter is each one's piece of memory.
std::int64_t TileGrid::choose_run() const {
  const std::int64_t steps = std::max<std::int64_t>(loop_steps_.value_or(INT32_MAX), 1);
  std::int64_t run = items_ / (groups_that_fill_a_unit * std::max(device_.compute_units, 1));
  if (tiles_.kind == tile_kind::written_rows)
    run = std::min(run, tiles_.chunk_steps / (steps < 128 ? 32 : steps < 512 ? 64 : longest_written_piece));
  if (tiles_.kind == tile_kind::read_rows)
    run = std::min(run, tiles_.chunk_steps / std::clamp(steps / 4, shortest_read_piece, longest_read_piece));
  if (tiles_.kind == tile_kind::columns) run = std::max(run, shortest_column_run);
  run = std::max(run, tiles_.chunk_steps / steps);
  if (tiles_.kind < tile_kind::columns) run = std::min(run, longest_row_run);
  return std::int64_t(std::bit_floor<std::uint64_t>(std::clamp(run, tiles_.shortest_run, tiles_.threads)));
}

bool TileGrid::pays(double run_bytes) const {
  if (!is_right_ || device_.max_group_size < tiles_.threads ||
      std::cmp_less(device_.local_memory_bytes, tiles_.local_bytes) || groups.sizes[groups.dimensions - 1] > INT32_MAX)
    return false;
  static const RewriteUse use = use_of_rewrite("LAMBENT_TILES");
  if (use != RewriteUse::where_it_pays) return use == RewriteUse::always;
  const std::int64_t units = device_.compute_units, full = units * threads_that_fill_a_unit;
  const double used = double(items_) / double(groups.items) / double(items_in_tile_);
  const bool has_steps = !loop_steps_ || *loop_steps_ >= fewest_steps(tiles_.kind);
  switch (tiles_.kind) {
    case tile_kind::lockstep: {
      // Whole warps beyond the rows' end cost next to nothing.
      const std::int64_t width = tiles_.extents[tiles_.across], row = ends_[tiles_.across];
      const double running = tiles_.dimensions == 1 ? 1 : double(round_up(row, warp)) / double(round_up(row, width));
      return used >= 0.75 * running && running >= 0.5 &&
             running * double(groups.items * tiles_.threads) >= double(full);
    }
    case tile_kind::turned: return used >= 0.2 && groups.items >= units;
    case tile_kind::staged: return used >= 0.55 && groups.items >= units;
    case tile_kind::product: return used >= 0.25 && has_steps && groups.items * units_for_a_product_tile >= units;
    case tile_kind::window: return used >= 0.5 && has_steps && groups.items >= units;
    case tile_kind::columns: return has_steps && items_ < full;
    case tile_kind::joined_rows:
      return run_bytes == 0 || run_bytes >= double(fewest_steps(tiles_.kind) * tiles_.run_stride);
    default: return has_steps || loop_steps_ == warp;
  }
}

bool suits_tensor_cores(const product_plan& plan, std::span<const std::uint64_t> values, const Extents& extents) {
  constexpr std::int64_t longest_side = 1 << 30, most_sums = std::int64_t{1} << 40;
  return std::max({extents.sizes[0], extents.sizes[1], value_of_step(plan.numbers.begin(), plan.terms, values)}) <=
             longest_side &&
         extents.items <= most_sums;
}

}  // namespace lambent::detail
