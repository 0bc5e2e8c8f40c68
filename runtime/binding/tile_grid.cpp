#include "binding/tile_grid.hpp"

#include "addresses/footprint.hpp"
#include "support/arithmetic.hpp"
#include "support/environment.hpp"

#include <algorithm>
#include <bit>

namespace lambent::detail {
namespace {


// Measured on Hopper. A unit is one of the device's multiprocessors.
constexpr std::int64_t threads_that_fill_a_unit = 768;
constexpr std::int64_t groups_that_fill_a_unit = 3;
constexpr std::int64_t units_for_a_product_tile = 8;  // with more, tiles leave too many idle
constexpr std::int64_t fewest_product_steps = 8, fewest_row_steps = 20, fewest_joined_steps = 12, fewest_column_steps = 32;
constexpr std::int64_t warp = 32;
constexpr std::int64_t shortest_piece = 128;  // of a row, in steps

enum class TileUse { never, where_they_pay, always };

TileUse use_of_tiles() {
  static const TileUse use = [] {
    constexpr std::string_view choices[] = {"never", "auto", "always"};
    return TileUse(choose("LAMBENT_TILES", environment_word("LAMBENT_TILES").value_or("auto"), choices));
  }();
  return use;
}

}  // namespace

TileGrid::TileGrid(const gpu_tiles& tiles, std::span<const std::uint64_t> own_values, const Extents& extents,
                   ItemSlice items, const device_info& device, Scratch& scratch)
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
  for (std::uint32_t dimension = 0; dimension < tiles.dimensions; ++dimension) {
    const std::int64_t count = divide_up(ends_[dimension] - (dimension == 0 ? first_ : 0), tiles.extents[dimension]);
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
  const std::int64_t longest = tiles_.threads, places = tiles_.chunk_steps;
  const std::int64_t for_all_units = items_ / (groups_that_fill_a_unit * std::max(device_.compute_units, 1));
  std::int64_t run = for_all_units;
  if (tiles_.kind == tile_kind::rows) run = std::min(run, places / shortest_piece);
  if (tiles_.kind == tile_kind::columns) run = std::max(run, warp);
  if (loop_steps_) run = std::max(run, places / std::max<std::int64_t>(*loop_steps_, 1));
  if (const char* k = std::getenv("K_RUN")) run = std::atoi(k);  // KNOB
  return std::int64_t(std::bit_floor<std::uint64_t>(std::clamp(run, tiles_.shortest_run, longest)));
}

bool TileGrid::pays(double run_bytes) const {
  if (!is_right_ || device_.max_group_size < tiles_.threads ||
      std::cmp_less(device_.local_memory_bytes, tiles_.local_bytes) || groups.sizes[groups.dimensions - 1] > INT32_MAX)
    return false;
  if (use_of_tiles() != TileUse::where_they_pay) return use_of_tiles() == TileUse::always;
  const std::int64_t units = device_.compute_units, full = units * threads_that_fill_a_unit;
  const double used = double(items_) / double(groups.items) / double(items_in_tile_);
  const auto has_steps = [&](std::int64_t fewest) { return loop_steps_.value_or(fewest) >= fewest; };
  switch (tiles_.kind) {
    case tile_kind::lockstep: {
      // Whole warps beyond the rows' end cost next to nothing.
      const std::int64_t width = tiles_.extents[tiles_.across], row = ends_[tiles_.across];
      const double running = tiles_.dimensions == 1 ? 1 : double(round_up(row, warp)) / double(round_up(row, width));
      return used >= 0.75 * running && running >= 0.5 && running * double(groups.items * tiles_.threads) >= double(full);
    }
    case tile_kind::staged: return used >= 0.35 && groups.items >= units;
    case tile_kind::product:
      return used >= 0.25 && has_steps(fewest_product_steps) && groups.items * units_for_a_product_tile >= units;
    case tile_kind::columns: return has_steps(fewest_column_steps) && items_ < full;
    case tile_kind::joined_rows: return run_bytes == 0 || run_bytes >= double(fewest_joined_steps * tiles_.run_stride);
    default: return has_steps(fewest_row_steps);
  }
}

}  // namespace lambent::detail
