// Counts how often each bin is named. `bins_of(element, count)` calls `count` with each bin that the element is in.
#pragma once

#include <lambent/atomic_ref.hpp>
#include <lambent/detail/algorithms/tile.hpp>
#include <lambent/local_array.hpp>

#include <cstdint>

namespace lambent::detail::algorithms {

// By halves, since a device may lack 64-bit atomics.
inline void add_to_count(std::uint64_t& count, std::uint32_t amount, bool may_carry) {
  auto* halves = reinterpret_cast<std::uint32_t*>(&count);
  if (!may_carry) {
    atomic_ref(halves[0]).fetch_add(amount);
  } else if (atomic_ref(halves[0]).fetch_add(amount) > ~amount) {
    atomic_ref(halves[1]).fetch_add(1);
  }
}

void count_element(const auto& element, std::uint64_t* counts, std::int64_t bins, const auto& bins_of) {
  bins_of(element, [&](std::uint64_t bin) {
    if (bin < static_cast<std::uint64_t>(bins)) ++counts[bin];
  });
}

// The counts of several blocks, one table after another.
struct count_tables {
  std::uint64_t total(std::int64_t bin) const {
    std::uint64_t sum = 0;
    for (std::int64_t table = 0; table < tables; ++table) sum += counts[table * bins + bin];
    return sum;
  }

  buffer<std::uint64_t> counts;
  std::int64_t tables, bins;
};

inline namespace LAMBENT_LAUNCH_NAMESPACE {

// Each group counts in local memory if the bins fit there. Where they fit several times, neighbouring items use
// different copies, and so different banks.
template <std::uint32_t Targets, tile_shape Shape, class Source, class BinsOf>
count_tables count_in_tiles(const queue& queue, const Source& source, std::int64_t count, std::int64_t bins,
                            const BinsOf& bins_of, std::source_location where) {
  using T = typename Source::value_type;
  const buffer<std::uint64_t> counts = temporary<std::uint64_t>(queue, bins, where);
  clear(queue, counts, where);
  const machine device = machine_of(queue);
  const unsigned room = tuning::histogram_counters(device.local_bytes);
  const unsigned local_bins = bins <= room ? static_cast<unsigned>(bins) : 0;
  unsigned copies = tuning::warp;
  while (local_bins * copies > room) copies /= 2;
  // One more bin takes the elements that are skipped, which costs less than a branch.
  const local_array<std::uint32_t> counters((local_bins + 1) * copies, where);
  // A group's share must fit its 32-bit counters.
  const std::int64_t groups =
      larger(smaller(pieces(count, Shape.size()), device.units * tuning::histogram_groups_per_unit), count >> 30);
  const bool may_carry = count >> 32 != 0;

  const auto kernel = [=](item<1, Shape.group_size> it) {
    const auto id = static_cast<unsigned>(it.local_id());
    std::int64_t counted = 0;
    if (local_bins != 0) {
      LAMBENT_ROLLED for (unsigned k = id; k < (local_bins + 1) * copies; k += Shape.group_size) counters[k] = 0;
      it.barrier();
      const std::int64_t tiles = count / Shape.size();
      counted = tiles * Shape.size();
      LAMBENT_ROLLED for (std::int64_t number = it.group_id(); number < tiles; number += groups) {
        registers<T, Shape.per_item()> x;
        const std::int64_t first = number * Shape.size();
        tile<Shape>(it, first, first + Shape.size()).for_each([&](int k, std::int64_t i) { x[k] = source[i]; });
        LAMBENT_UNROLLED for (int k = 0; k < Shape.per_item(); ++k) {
          bins_of(x[k], [&](std::uint64_t bin) {
            const auto row = static_cast<unsigned>(smaller<std::uint64_t>(bin, local_bins));
            atomic_ref(counters[row * copies + (id & (copies - 1))]).fetch_add(1);
          });
        }
      }
      it.barrier();
      LAMBENT_ROLLED for (unsigned bin = id; bin < local_bins; bin += Shape.group_size) {
        std::uint32_t sum = 0;
        LAMBENT_ROLLED for (unsigned k = 0; k < copies; ++k) sum += counters[bin * copies + ((id + k) & (copies - 1))];
        if (sum != 0) add_to_count(counts[bin], sum, may_carry);
      }
    }
    LAMBENT_ROLLED for (std::int64_t i = counted + it.global_id(); i < count; i += groups * Shape.group_size) {
      bins_of(T(source[i]), [&](std::uint64_t bin) {
        if (bin < static_cast<std::uint64_t>(bins)) add_to_count(counts[bin], 1, may_carry);
      });
    }
  };
  for_each_group<Targets, Shape.group_size>(queue, groups, kernel, where);
  return {counts, 1, bins};
}

template <bool HasTiles, std::int64_t Granule, class Source, class BinsOf>
count_tables count_in_blocks(const queue& queue, const Source& source, const partition<Granule>& parts,
                             std::int64_t bins, const BinsOf& bins_of, std::source_location where) {
  const buffer<std::uint64_t> counts = temporary<std::uint64_t>(queue, parts.count() * bins, where);
  if constexpr (shares_blocks<Source>) {
    // The items compute some elements, and one counts them.
    constexpr int turn = tuning::counted_in_a_turn;
    const auto in_turns = [=](item<1, turn> it) {
      auto& elements = it.template local<registers<typename Source::value_type, turn>>();
      const std::int64_t part = it.group_id(), end = parts.end(part);
      std::uint64_t* own = counts.data() + part * bins;
      LAMBENT_ROLLED for (std::int64_t bin = 0; it.local_id() == 0 && bin < bins; ++bin) own[bin] = 0;
      LAMBENT_ROLLED for (std::int64_t first = parts.begin(part); first < end; first += turn) {
        const std::int64_t count = smaller<std::int64_t>(end - first, turn);
        if (it.local_id() < count) elements[it.local_id()] = source[first + it.local_id()];
        it.barrier();
        if (it.local_id() == 0) {
          LAMBENT_ROLLED for (std::int64_t k = 0; k < count; ++k) count_element(elements[k], own, bins, bins_of);
        }
        it.barrier();
      }
    };
    if (queue.device().backend() == backend::cpu) {
      for_each_group<for_cpu, turn>(queue, parts.count(), in_turns, where);
      return {counts, parts.count(), bins};
    }
  }
  const auto kernel = [=](std::int64_t part) {
    std::uint64_t* own = counts.data() + part * bins;
    for (std::int64_t bin = 0; bin < bins; ++bin) own[bin] = 0;
    for (std::int64_t i = parts.begin(part), end = parts.end(part); i < end; ++i)
      count_element(source[i], own, bins, bins_of);
  };
  for_each_block<HasTiles, !shares_blocks<Source>>(queue, parts.count(), kernel, where);
  return {counts, parts.count(), bins};
}

// The source's elements are the bins.
template <class Source>
count_tables count_bins(const queue& queue, const Source& source, std::int64_t count, std::int64_t bins,
                        std::source_location where) {
  // A negative index becomes too large.
  const auto itself = [](auto index, const auto& add) { add(static_cast<std::uint64_t>(index)); };
  machine device = machine_of(queue);
  if constexpr (has_tiles<typename Source::value_type>) {
    if (device.best != strategy::blocks) {
      constexpr tile_shape shape = tuning::histogram(Source::bytes_in_memory);
      return count_in_tiles<for_gpus, shape>(queue, source, count, bins, itself, where);
    }
  }
  // The tables together are kept smaller than the input.
  device.units = smaller(device.units, count / larger<std::int64_t>(bins, 1));
  return count_in_blocks<has_tiles<typename Source::value_type>>(queue, source, cut_into_blocks(device, count, 1), bins,
                                                                 itself, where);
}

template <class Bins>
event store_totals(const queue& queue, const count_tables& counts, const Bins& bins, std::source_location where) {
  const auto kernel = [=](std::int64_t bin) { bins[bin] = static_cast<typename Bins::value_type>(counts.total(bin)); };
  return lambent::parallel_for(queue, counts.bins, kernel, where);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::algorithms
