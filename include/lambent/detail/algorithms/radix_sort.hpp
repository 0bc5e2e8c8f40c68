// Sorts numbers by one byte of their rank at a time, from the lowest. Each pass moves them to the other of two tables.
#pragma once

#include <lambent/atomic_ref.hpp>
#include <lambent/detail/algorithms/carries.hpp>
#include <lambent/detail/algorithms/histogram.hpp>
#include <lambent/detail/algorithms/key_order.hpp>
#include <lambent/detail/algorithms/table.hpp>

#include <cstdint>
#include <utility>

namespace lambent::detail::algorithms {

inline constexpr int digit_bits = 8, radix = 1 << digit_bits;

template <class Order>
unsigned digit_in(typename Order::rank_type bits, int pass) {
  return static_cast<unsigned>(Order::rank(bits) >> pass * digit_bits) % radix;
}

template <class Order, class Key>
unsigned digit_of(const Key& key, int pass) {
  return digit_in<Order>(Order::bits_of(key), pass);
}

// Decoupled look-back for each digit on its own. A word holds a count beneath a stamp that grows from pass to pass, so
// the words are cleared only once.
struct digit_look_back {
  static constexpr int count_bits = 56;

  void publish_own(std::int64_t tile, int digit, std::uint64_t count) const {
    if (tile > 0) post(words[tile * radix + digit], stamp(false) | count);
  }

  // Returns where the tile's first key with this digit goes.
  std::uint64_t exchange(std::int64_t tile, int digit, std::uint64_t count) const {
    const std::uint64_t place = tile == 0 ? starts[pass * radix + digit] : gather(tile, digit);
    post(words[tile * radix + digit], stamp(true) | (place + count));
    return place;
  }

  buffer<std::uint64_t> words;
  buffer<std::uint64_t> starts;  // of each digit's keys, for each pass
  int pass;

 private:
  std::uint64_t stamp(bool with_carry) const { return std::uint64_t(2 * pass + (with_carry ? 2 : 1)) << count_bits; }

  std::uint64_t gather(std::int64_t tile, int digit) const {
    std::uint64_t sum = 0;

    for (std::int64_t earlier = tile - 1;;) {
      const std::uint64_t word = peek(words[earlier * radix + digit]);
      if (word >= stamp(true)) return sum + word - stamp(true);
      if (word >= stamp(false)) {
        sum += word - stamp(false);
        --earlier;
      } else {
        lambent_pause(tuning::look_back_pause);
      }
    }
  }
};

// The same from counts that were made beforehand, since OpenCL does not promise that a group may wait for another.
struct digit_places {
  void publish_own(std::int64_t, int, std::uint64_t) const {}
  std::uint64_t exchange(std::int64_t tile, int digit, std::uint64_t) const {
    return starts[digit] + earlier[digit * tiles + tile];
  }

  buffer<std::uint64_t> earlier;  // for each digit and tile, how many such keys the tiles before it have
  buffer<std::uint64_t> starts;   // of each digit's keys
  std::int64_t tiles;
  int pass;
};

// One pass over one tile, after Adinets and Merrill's Onesweep. The keys are put in order in local memory, so that
// those with the same digit leave together.
template <tile_shape Shape, class Order, class Key, class Value, class Board>
struct radix_tile_pass {
  static_assert(Shape.lanes == tuning::warp && Shape.width == 1 && Shape.group_size >= radix);
  using table = sort_table<Key, Value>;
  using bits = typename Order::rank_type;
  using group = item<1, Shape.group_size>;
  using counters = std::uint32_t[Shape.teams()][radix];

  union staging {
    bits keys[Shape.size()];
    Value values[Shape.size()];
    staging() {}
  };

  void operator()(group it) const {
    lambent_keep_resident(Shape.resident);
    auto& places = it.template local<counters>();
    auto& shifts = it.template local<std::int64_t[radix]>();
    auto& staged = it.template local<staging>();
    const std::int64_t number = it.group_id();
    const tile<Shape> own(it, number * Shape.size(), from.count());
    const int id = it.local_id();

    // The places past the end hold the last key of all, and so stay last.
    bits keys[Shape.rows];
    LAMBENT_UNROLLED for (int k = 0; k < Shape.rows; ++k) keys[k] = Order::bits_of_last;
    own.for_each([&](int k, std::int64_t i) { keys[k] = Order::bits_of(from.keys[i]); });
    const auto digit = [&](int k) { return digit_in<Order>(keys[k], board.pass); };
    LAMBENT_UNROLLED for (int k = 0; k < radix; k += Shape.lanes) places[own.team][k + own.lane] = 0;
    it.sub_group().barrier();
    LAMBENT_UNROLLED for (int k = 0; k < Shape.rows; ++k) atomic_ref(places[own.team][digit(k)]).fetch_add(1);
    const auto [first, count] = place_digits(it, places);

    registers<std::uint32_t, Shape.rows> ranks;
    LAMBENT_UNROLLED for (int k = 0; k < Shape.rows; ++k) {
      ranks[k] = claim_place(it.sub_group(), places[own.team], digit(k));
      staged.keys[ranks[k]] = keys[k];
    }
    registers<Value, Shape.rows> values;
    if constexpr (table::has_values) own.for_each([&](int k, std::int64_t i) { values[k] = from.values[i]; });
    if (id < radix) shifts[id] = static_cast<std::int64_t>(board.exchange(number, id, count) - first);
    it.barrier();

    registers<unsigned, Shape.rows> digits;
    own.for_each_slot([&](int k, int slot) {
      const bits key = staged.keys[slot];
      digits[k] = digit_in<Order>(key, board.pass);
      to.keys[shifts[digits[k]] + slot] = __builtin_bit_cast(Key, key);
    });
    if constexpr (table::has_values) {
      it.barrier();
      LAMBENT_UNROLLED for (int k = 0; k < Shape.rows; ++k) staged.values[ranks[k]] = values[k];
      it.barrier();
      own.for_each_slot([&](int k, int slot) { to.values[shifts[digits[k]] + slot] = staged.values[slot]; });
    }
  }

  // Turns each team's count of each digit into the slot for its first such key. Item d gets the first slot of digit d
  // and its count.
  std::pair<std::uint32_t, std::uint32_t> place_digits(const group& it, counters& places) const {
    const team_totals<std::uint32_t, radix / tuning::warp> totals(it);
    const sub_group lanes = it.sub_group();
    const int digit = it.local_id();
    std::uint32_t count = 0, first = 0;
    it.barrier();
    if (digit < radix) {
      LAMBENT_UNROLLED for (int team = 0; team < Shape.teams(); ++team) count += places[team][digit];
      board.publish_own(it.group_id(), digit, count);
      first = lanes.inclusive_scan(count, std::plus<>{}) - count;
      if (lanes.lane() == tuning::warp - 1) totals[lanes.id()] = first + count;
    }
    totals.share(it, radix / tuning::warp, std::plus<>{});
    if (digit < radix) {
      first += *totals.first(lanes.id(), std::plus<>{});
      std::uint32_t next = first;
      LAMBENT_UNROLLED for (int team = 0; team < Shape.teams(); ++team) next +=
          std::exchange(places[team][digit], next);
    }
    it.barrier();
    return {first, count};
  }

  // Lanes with the same digit take successive slots, in their order.
  static std::uint32_t claim_place(const sub_group& lanes, std::uint32_t (&places)[radix], unsigned digit) {
    const std::uint32_t peers = lambent_match_byte(digit, ~std::uint32_t{0});
    const std::uint32_t place = places[digit] + __builtin_popcount(peers & ((std::uint32_t{1} << lanes.lane()) - 1));
    lanes.barrier();
    if (peers >> lanes.lane() == 1) places[digit] = place + 1;
    lanes.barrier();
    return place;
  }

  table from, to;
  Board board;
};

inline namespace LAMBENT_LAUNCH_NAMESPACE {

// One-byte keys take a single pass, so they start from a copy.
template <class Key, class Value>
std::pair<sort_table<Key, Value>, sort_table<Key, Value>> first_radix_pass(const queue& queue,
                                                                           const sort_table<Key, Value>& data,
                                                                           std::source_location where) {
  const auto spare = sort_table<Key, Value>::make_temporary(queue, data.count(), where);
  if constexpr (sizeof(Key) % 2 == 0) {
    return {data, spare};
  } else {
    lambent::parallel_for(queue, data.count(), [=](std::int64_t i) { spare.put(i, data.keys[i], data, i); }, where);
    return {spare, data};
  }
}

template <class Word>
buffer<Word> digit_starts(const queue& queue, const buffer<Word>& counts, std::source_location where) {
  const buffer<Word> starts = temporary<Word>(queue, count_of(counts), where);
  const auto kernel = [=](item<1, radix> it) {
    starts[it.global_id()] = it.exclusive_scan(counts[it.global_id()], Word{0}, std::plus<>{});
  };
  for_each_group<for_gpus, radix>(queue, count_of(counts) / radix, kernel, where);
  return starts;
}

template <class Order, class Key>
buffer<std::uint64_t> count_all_digits(const queue& queue, const buffer<Key>& keys, std::source_location where) {
  constexpr int passes = sizeof(Key);
  const auto digits = [](const Key& key, const auto& add) {
    LAMBENT_UNROLLED for (int pass = 0; pass < passes; ++pass) add(pass * radix + digit_of<Order>(key, pass));
  };
  return count_in_tiles<for_cuda, tuning::histogram(sizeof(Key))>(queue, elements_of(keys), count_of(keys),
                                                                  passes * radix, digits, where)
      .counts;
}

template <tile_shape Shape, class Order, class Key, class Value>
event radix_sort_tiles(const queue& queue, const sort_table<Key, Value>& data, std::source_location where) {
  const std::int64_t tiles = pieces(data.count(), Shape.size());
  auto [from, to] = first_radix_pass(queue, data, where);
  digit_look_back board{temporary<std::uint64_t>(queue, tiles * radix, where),
                        digit_starts(queue, count_all_digits<Order>(queue, data.keys, where), where), 0};
  clear(queue, board.words, where);
  event done;
  for (; board.pass < int{sizeof(Key)}; ++board.pass, std::swap(from, to)) {
    const radix_tile_pass<Shape, Order, Key, Value, digit_look_back> kernel{from, to, board};
    done = for_each_group<for_cuda, Shape.group_size>(queue, tiles, kernel, where);
  }
  return done;
}

// For each digit, a row with a count for each tile.
template <tile_shape Shape, class Order, class Key>
void count_digits_in_tiles(const queue& queue, const buffer<Key>& keys, const buffer<std::uint64_t>& counts, int pass,
                           std::source_location where) {
  static_assert(Shape.group_size == radix);
  const std::int64_t count = count_of(keys), tiles = pieces(count, Shape.size());
  const auto kernel = [=](item<1, radix> it) {
    auto& seen = it.template local<std::uint32_t[radix]>();
    const tile<Shape> own(it, it.group_id() * Shape.size(), count);
    registers<unsigned, Shape.rows> digits;
    own.for_each([&](int k, std::int64_t i) { digits[k] = digit_of<Order>(keys[i], pass); });
    seen[it.local_id()] = 0;
    it.barrier();
    own.for_each([&](int k, std::int64_t) { atomic_ref(seen[digits[k]]).fetch_add(1); });
    it.barrier();
    counts[it.local_id() * tiles + it.group_id()] = seen[it.local_id()];
  };
  for_each_group<for_opencl, radix>(queue, tiles, kernel, where);
}

// Replaces each count by the sum of those before it in its row, and returns the rows' totals.
template <class Word>
buffer<Word> scan_digit_rows(const queue& queue, const buffer<Word>& counts, std::source_location where) {
  constexpr int items = tuning::portable_group_size;
  const buffer<Word> totals = temporary<Word>(queue, radix, where);
  const std::int64_t tiles = count_of(counts) / radix, run = pieces(tiles, items);
  const auto kernel = [=](item<1, items> it) {
    const std::int64_t row = it.group_id() * tiles, first = it.local_id() * run, end = smaller(first + run, tiles);
    Word sum = 0;
    for (std::int64_t k = first; k < end; ++k) sum += counts[row + k];
    sum = it.exclusive_scan(sum, Word{0}, std::plus<>{});
    for (std::int64_t k = first; k < end; ++k) sum += std::exchange(counts[row + k], sum);
    if (it.local_id() == items - 1) totals[it.group_id()] = sum;
  };
  for_each_group<for_opencl, items>(queue, radix, kernel, where);
  return totals;
}

template <tile_shape Shape, class Order, class Key, class Value>
event radix_sort_counted_tiles(const queue& queue, const sort_table<Key, Value>& data, std::source_location where) {
  const std::int64_t tiles = pieces(data.count(), Shape.size());
  auto [from, to] = first_radix_pass(queue, data, where);
  const auto counts = temporary<std::uint64_t>(queue, tiles * radix, where);
  event done;
  for (int pass = 0; pass < int{sizeof(Key)}; ++pass, std::swap(from, to)) {
    count_digits_in_tiles<Shape, Order>(queue, from.keys, counts, pass, where);
    const digit_places board{counts, digit_starts(queue, scan_digit_rows(queue, counts, where), where), tiles, pass};
    const radix_tile_pass<Shape, Order, Key, Value, digit_places> kernel{from, to, board};
    done = for_each_group<for_opencl, Shape.group_size>(queue, tiles, kernel, where);
  }
  return done;
}

template <bool HasTiles, class Order, std::int64_t Granule, class Key>
count_tables count_digits(const queue& queue, const buffer<Key>& keys, const partition<Granule>& parts, int pass,
                          std::source_location where) {
  const auto digit = [pass](const Key& key, const auto& add) { add(digit_of<Order>(key, pass)); };
  return count_in_blocks<HasTiles>(queue, elements_of(keys), parts, radix, digit, where);
}

template <class Order, class Key, class Value>
event radix_sort_blocks(const queue& queue, const sort_table<Key, Value>& data, std::source_location where) {
  const auto parts = cut_into_blocks(machine_of(queue), data.count(), 1);
  auto tables = first_radix_pass(queue, data, where);
  event done;
  for (int pass = 0; pass < int{sizeof(Key)}; ++pass, std::swap(tables.first, tables.second)) {
    const count_tables digits =
        count_digits<has_tiles<Key, Value>, Order>(queue, tables.first.keys, parts, pass, where);
    const auto kernel = [=, from = tables.first, to = tables.second](std::int64_t part) {
      std::uint64_t places[radix], next = 0;
      LAMBENT_ROLLED for (int digit = 0; digit < radix; ++digit) {
        LAMBENT_ROLLED for (std::int64_t other = 0; other < digits.tables; ++other) {
          if (other == part) places[digit] = next;
          next += digits.counts[other * radix + digit];
        }
      }
      for (std::int64_t i = parts.begin(part), end = parts.end(part); i < end; ++i) {
        const Key key = from.keys[i];
        to.put(static_cast<std::int64_t>(places[digit_of<Order>(key, pass)]++), key, from, i);
      }
    };
    done = for_each_block<has_tiles<Key, Value>>(queue, parts.count(), kernel, where);
  }
  return done;
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::algorithms
