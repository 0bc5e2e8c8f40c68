#include "cluster/row_checks.hpp"

#include "addresses/footprint.hpp"
#include "binding/pattern_checks.hpp"
#include "support/failure.hpp"

#include <cmath>

namespace lambent::detail {
namespace {

// The offsets that one row of items reaches, from the start of that row of the array.
class RowProbe {
 public:
  RowProbe(const KernelCall& call, const BoundArray& array, const Distribution& distribution, std::int64_t row,
           Scratch& scratch)
      : row(row),
        offsets_(run_footprint(array.path->footprint, call.values, ItemBox::of(call.extents, {row, row + 1}), scratch)),
        start_(distribution.offset_of(row) - static_cast<std::int64_t>(array.offset_in_buffer())) {}

  const std::int64_t row;

  // In floating point, so that no distance overflows.
  std::pair<double, double> operator[](const access_site& site) const {
    return {double(offsets_[site.step].low) - start_, double(offsets_[site.step].high) - start_};
  }

 private:
  ScratchVector<Offsets> offsets_;
  std::int64_t start_;
};

void check_site(const access_site& site, const RowProbe& probe, const char* name, const Distribution& distribution) {
  const bool writes = (site.facts & access_is_write) != 0;
  const double row_bytes = distribution.row_bytes, allowed = writes ? 0 : distribution.halo * row_bytes;
  // The footprint may miss the test that keeps a neighbour within its row, and so spill into the next.
  const double spill =
      distribution.extents.dimensions > 1 ? std::max<double>(row_bytes / 2, distribution.element_size) : 0;
  const auto [low, high] = probe[site];
  const bool is_before = low < -allowed - spill;
  if (!is_before && high < row_bytes + allowed + spill) return;
  const double reached = probe.row + std::floor((is_before ? low + spill : high - spill) / row_bytes);
  if (writes) {
    fail<usage_error>(
        "{}:{} writes row {} of {} from an item of row {}; an item of mpi::parallel_for may write only its own row",
        site.file, site.line, reached, name, probe.row);
  }
  fail<usage_error>(
      "{}:{} reads row {} of {} from an item of row {}, and its halo has {}; give it a wider or a periodic mpi::halo, "
      "or broadcast what every rank needs",
      site.file, site.line, reached, name, probe.row, distribution.halo);
}

bool follows_the_row(const AccessShape& shape, std::span<const Digit> digits, Wide row_bytes) {
  for (std::size_t number = 0; number < digits.size(); ++number) {
    const Axis& axis = shape.digits[number];
    if (digits[number].dimension == 0 && !axis.values.is_point() && axis.stride != digits[number].weight * row_bytes)
      return false;
  }
  return std::ranges::none_of(
      shape.repeats, [&](const Axis& axis) { return magnitude(axis.stride) >= row_bytes && !axis.values.is_point(); });
}

// Items that meet at a place may be on different ranks, whatever their data.
void check_shared_updates(const KernelCall& call, const BoundArray& array, const Distribution& distribution) {
  const kernel_descriptor& descriptor = *call.request.descriptor;
  const auto is_shared_update = [&](const access_pattern& pattern) {
    return &descriptor.arrays[pattern.array] == array.path && pattern.writes_atomically();
  };
  if (std::ranges::none_of(descriptor.patterns, is_shared_update)) return;
  const AccessModel model = model_of(descriptor, call.values, call.extents, nullptr, {0, call.extents.sizes[0]});
  for (const AccessShape& shape : model.shapes()) {
    if (!is_shared_update(*shape.pattern) || !shape.is_known ||
        follows_the_row(shape, model.digits(), distribution.row_bytes))
      continue;
    fail<usage_error>(
        "{}:{} updates {} in a row that need not be the item's own, and so may be another rank's; use mpi::reduce, or "
        "update an array of each rank's own in a launch on world.queue() and gather those",
        shape.pattern->file, shape.pattern->line, array.path->name);
  }
}

}  // namespace

// A site is judged by items that are sure to reach it, or by any item if it moves along with their row.
void check_rows_reached(const KernelCall& call, const BoundArray& array, const Distribution& distribution) {
  check_shared_updates(call, array, distribution);
  if (array.path->footprint.count == 0) return;
  const std::int64_t rows = call.extents.sizes[0];
  Scratch scratch;
  const auto probe = [&](std::int64_t row) { return RowProbe(call, array, distribution, row, scratch); };
  const RowProbe first = probe(0), middle = probe((rows - 1) / 2), next = probe(rows / 2 + rows % 2),
                 last = probe(rows - 1);
  for (const access_site& site : sites_of(*call.request.descriptor, *array.path)) {
    if ((site.facts & access_is_exact) == 0) continue;
    if (middle[site] == next[site]) check_site(site, middle, array.path->name, distribution);
    if ((site.facts & access_is_unconditional) == 0) continue;
    for (const RowProbe* end : {&first, &last}) check_site(site, *end, array.path->name, distribution);
  }
}

bool may_read_halos(const KernelCall& call, const BoundArray& array, const Distribution& distribution) {
  if (distribution.own.empty() || (array.path->access & access_read) == 0) return false;
  const HostRange touched =
      touched_part(*array.path, array.first, array.range, call.values, ItemBox::of(call.extents, distribution.own));
  const auto start = reinterpret_cast<std::uintptr_t>(array.buffer->host.data());
  return touched.begin < start + distribution.offset_of(distribution.own.begin) ||
         touched.end > start + distribution.offset_of(distribution.own.end);
}

}  // namespace lambent::detail
