#include "transfer/written_bytes.hpp"

#include <tuple>

namespace lambent::detail {
namespace {

// A run costs about as much as comparing so many bytes.
constexpr std::size_t bytes_per_run = 256;

// Joins the runs and the levels that touch. Returns false if runs interleave.
bool make_regular(ByteGrid& grid) {
  std::ranges::sort(grid.levels);
  for (const ByteGrid::Level& level : std::exchange(grid.levels, {})) {
    ByteGrid::Level* below = grid.levels.empty() ? nullptr : &grid.levels.back();
    if (below == nullptr && level.stride <= grid.run) {
      grid.run += level.stride * (level.count - 1);
    } else if (below != nullptr && level.stride % below->stride == 0 && level.stride / below->stride <= below->count) {
      below->count += level.stride / below->stride * (level.count - 1);
    } else if (level.stride >= grid.extent(grid.levels.size())) {
      grid.levels.push_back(level);
    } else {
      return false;
    }
  }
  return true;
}

void for_each_run(const ByteGrid& grid, std::size_t depth, std::uintptr_t first, HostRange within, auto&& visit) {
  if (depth == 0) return visit(within.intersection({first, first + grid.run}));
  const auto [stride, count] = grid.levels[depth - 1];
  const std::uintptr_t first_end = first + grid.extent(depth - 1);
  for (std::size_t at = within.begin < first_end ? 0 : (within.begin - first_end) / stride + 1;
       at < count && first + at * stride < within.end; ++at) {
    for_each_run(grid, depth - 1, first + at * stride, within, visit);
  }
}

}  // namespace

std::size_t ByteGrid::extent(std::size_t depth) const {
  std::size_t bytes = run;
  for (const Level& level : std::span(levels).first(depth)) bytes += level.stride * (level.count - 1);
  return bytes;
}

bool WrittenBytes::add(const AccessModel& model, std::uint32_t array, std::uintptr_t first) {
  for (const AccessShape& shape : model.shapes()) {
    if (shape.pattern->array != array || !shape.has(pattern_writes) || shape.presence == Presence::never) continue;
    const std::optional<std::vector<Axis>> axes = model.exact_axes(shape);
    if (!axes) return false;
    ByteGrid grid{static_cast<std::uintptr_t>(first + shape.start), shape.pattern->size};
    for (const Axis& axis : *axes) {
      grid.first += static_cast<std::uintptr_t>(axis.span().low);
      if (axis.span().is_point()) continue;
      grid.levels.push_back({static_cast<std::size_t>(magnitude(axis.stride)),
                             static_cast<std::size_t>(axis.values.high - axis.values.low + 1)});
    }
    if (!make_regular(grid)) return false;
    grids_.push_back(std::move(grid));
  }
  return true;
}

bool WrittenBytes::join_runs() {
  for (std::size_t before = 0; before != grids_.size();) {
    before = grids_.size();
    std::ranges::sort(grids_, {}, [](const ByteGrid& grid) { return std::tie(grid.levels, grid.first); });
    for (ByteGrid& grid : std::exchange(grids_, {})) {
      ByteGrid* last = grids_.empty() ? nullptr : &grids_.back();
      if (last != nullptr && last->levels == grid.levels && grid.first <= last->first + last->run) {
        last->run = std::max(last->run, grid.first + grid.run - last->first);
      } else {
        grids_.push_back(std::move(grid));
      }
    }
    if (!std::ranges::all_of(grids_, make_regular)) return false;
  }
  std::size_t runs = 0;
  for (const ByteGrid& grid : grids_) {
    std::size_t own = 1;
    for (const ByteGrid::Level& level : grid.levels) own *= level.count;
    runs += own;
  }
  return runs <= grids_.size() + narrow({0, UINTPTR_MAX}).size() / bytes_per_run;
}

HostRange WrittenBytes::narrow(HostRange range) const {
  HostRange all;
  for (const ByteGrid& grid : grids_) all = all.hull(grid.hull().intersection(range));
  return all;
}

bool WrittenBytes::covers(HostRange range) const {
  return std::ranges::any_of(
      grids_, [&](const ByteGrid& grid) { return grid.first <= range.begin && range.end <= grid.first + grid.run; });
}

bool WrittenBytes::touches(HostRange range) const {
  bool found = false;
  for (const ByteGrid& grid : grids_)
    for_each_run(grid, grid.levels.size(), grid.first, range, [&](HostRange run) { found |= !run.empty(); });
  return found;
}

void WrittenBytes::clear(HostRange part) const {
  for (const ByteGrid& grid : grids_) {
    for_each_run(grid, grid.levels.size(), grid.first, part, [&](HostRange run) {
      if (!run.empty()) std::memset(run.data(), 0, run.size());
    });
  }
}

void WrittenBytes::deliver(HostRange part, const std::byte* arrived) const {
  for (const ByteGrid& grid : grids_) {
    for_each_run(grid, grid.levels.size(), grid.first, part, [&](HostRange run) {
      if (!run.empty()) std::memcpy(run.data(), arrived + (run.begin - part.begin), run.size());
    });
  }
}

}  // namespace lambent::detail
