// Counts the elements that fall in each bin.
#pragma once

#include <lambent/detail/algorithms/histogram.hpp>
#include <lambent/detail/algorithms/operands.hpp>

#include <cstddef>
#include <cstdint>
#include <source_location>

namespace lambent {
inline namespace LAMBENT_LAUNCH_NAMESPACE {

// Overwrites all of `bins`. An element whose index is outside them is skipped.
template <detail::sequence In, detail::sequence Bins, class BinOf>
event histogram(const queue& asked, In&& in, Bins&& bins, const BinOf& bin_of,
                std::source_location where = std::source_location::current()) {
  using namespace detail::algorithms;
  using index = std::remove_cvref_t<decltype(bin_of(std::begin(in)[0]))>;
  static_assert((std::is_integral_v<index> || std::is_enum_v<index>) && sizeof(index) <= 8,
                "lambent::histogram: the function must return the bin's index as an integer");
  const queue queue =
      choose_queue(asked, {count_of(in), 30, 1}, {read_operand(in), written_operand(bins, count_of(bins))}, where);
  const count_tables counts = run_anywhere(queue, [&](const lambent::queue& chosen) {
    return count_bins(chosen, map_to<index>(elements_of(in), hold(bin_of)), count_of(in), count_of(bins), where);
  });
  return store_totals(queue, counts, elements_of(bins), where);
}

template <detail::sequence In, detail::sequence Bins, class BinOf>
event histogram(In&& in, Bins&& bins, const BinOf& bin_of,
                std::source_location where = std::source_location::current()) {
  return lambent::histogram(default_queue(where), in, bins, bin_of, where);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent
