// The kernels of the stable merge sort, which takes any comparator.
#pragma once

#include <lambent/atomic_ref.hpp>
#include <lambent/detail/algorithms/merge_path.hpp>
#include <lambent/detail/algorithms/values.hpp>

#include <cstdint>
#include <utility>

namespace lambent::detail::algorithms {

// A group's tile of keys in local memory. Each item takes a run of `per_item` of them. Values do not take part: each
// key remembers its origin in the tile, and the values follow at the end.
template <tile_shape Shape, class Key, class Value>
class merge_tile {
  static constexpr int per_item = Shape.per_item();
  using table = sort_table<Key, Value>;

  struct crossing_check {
    std::uint16_t starts[Shape.group_size];
    int has_crossed;
  };

 public:
  // A variable of its own, so that the compiler can tell that indexing it reaches none of the pointers here.
  struct own_run {
    registers<Key, per_item> keys;
    registers<int, per_item> origins;
  };

  // The tile holds the two ranges of `from`, one after the other.
  merge_tile(const item<1, Shape.group_size>& it, const table& from, const merge_ranges<std::int64_t>& ranges,
             own_run& own)
      : it_(it),
        own_(own.keys),
        own_origins_(own.origins),
        from_(from),
        check_(it.template local<crossing_check>()),
        keys_(it.template local<Key[Shape.size() + per_item + 1]>()),
        left_(ranges.left),
        left_count_(static_cast<int>(ranges.left_end - ranges.left)),
        right_(ranges.right - left_count_),
        count_(left_count_ + static_cast<int>(ranges.right_end - ranges.right)),
        first_(it.local_id() * per_item) {
    if constexpr (table::has_values) origins_ = it.template local<std::uint16_t[Shape.size()]>();
    // A slot past the end loads the last key again, so that no load waits behind a branch.
    LAMBENT_UNROLLED for (int k = 0; k < per_item; ++k) own_[k] = from.keys[row_of(smaller(slot(k), count_ - 1))];
    LAMBENT_UNROLLED for (int k = 0; k < per_item; ++k) keys_[slot(k)] = own_[k];
    it.barrier();
  }

  void sort(const auto& less) {
    LAMBENT_UNROLLED for (int k = 0; k < per_item; ++k) {
      own_[k] = keys_[first_ + k];
      own_origins_[k] = first_ + k;
    }
    // Odd-even transposition swaps only neighbours, so it is stable.
    LAMBENT_ROLLED for (int round = 0; round < per_item; round += 2) {
      LAMBENT_UNROLLED for (int k = 0; k + 1 < per_item; k += 2) order_with_next(k, less);
      LAMBENT_UNROLLED for (int k = 1; k + 1 < per_item; k += 2) order_with_next(k, less);
    }
    put_back();
    LAMBENT_ROLLED for (int items = 1; items * per_item < count_; items *= 2) {
      const int first = smaller((it_.local_id() & -(2 * items)) * per_item, count_);
      merge(merge_ranges<int>::pair_at(first, items * per_item, count_), less, [&](int at) { return origins_[at]; });
    }
  }

  void merge_ranges_once(const auto& less) {
    if constexpr (table::has_values) {
      LAMBENT_UNROLLED for (int k = 0; k < per_item; ++k) origins_[slot(k)] = static_cast<std::uint16_t>(slot(k));
    }
    merge({0, left_count_, left_count_, count_}, less, [](int at) { return at; });
  }

  // `to` may be the table that the tile came from.
  void store(const table& to, std::int64_t first) const {
    LAMBENT_UNROLLED for (int k = 0; k < per_item; ++k) {
      const Key key = keys_[slot(k)];
      if (slot(k) < count_) to.keys[first + slot(k)] = key;
    }
    if constexpr (table::has_values) {
      registers<Value, per_item> values;
      LAMBENT_UNROLLED for (int k = 0; k < per_item; ++k) values[k] =
          from_.values[row_of(origins_[smaller(slot(k), count_ - 1)])];
      it_.barrier();
      LAMBENT_UNROLLED for (int k = 0; k < per_item; ++k) if (slot(k) < count_) to.values[first + slot(k)] = values[k];
    }
  }

 private:
  int slot(int k) const { return k * Shape.group_size + it_.local_id(); }
  std::int64_t row_of(int origin) const { return (origin < left_count_ ? left_ : right_) + origin; }

  void order_with_next(int k, const auto& less) {
    const Key a = own_[k], b = own_[k + 1];
    const int from_a = own_origins_[k], from_b = own_origins_[k + 1];
    const bool swaps = first_ + k + 1 < count_ && less(b, a);
    own_[k] = pick(swaps, b, a);
    own_[k + 1] = pick(swaps, a, b);
    own_origins_[k] = swaps ? from_b : from_a;
    own_origins_[k + 1] = swaps ? from_a : from_b;
  }

  void take_own() {
    LAMBENT_UNROLLED for (int k = 0; k < per_item; ++k) {
      own_[k] = keys_[first_ + k];
      if constexpr (table::has_values) own_origins_[k] = origins_[first_ + k];
    }
  }

  void put_back() {
    LAMBENT_UNROLLED for (int k = 0; k < per_item; ++k) {
      keys_[first_ + k] = own_[k];
      if constexpr (table::has_values) origins_[first_ + k] = static_cast<std::uint16_t>(own_origins_[k]);
    }
    it_.barrier();
  }

  // Each item merges its share of a pair of runs. Unless each stops where the next one starts, the comparator is
  // inconsistent, and the tile stays as it is.
  void merge(const merge_ranges<int>& pair, const auto& less, const auto& origin_at) {
    auto& [starts, has_crossed] = check_;
    const int taken = smaller(first_, pair.right_end) - pair.left, cut = pair.cut(keys_, taken, less);
    int left = pair.left + cut, right = pair.right + taken - cut;
    starts[it_.local_id()] = static_cast<std::uint16_t>(left);
    if (it_.local_id() == 0) has_crossed = 0;

    Key left_key = keys_[left], right_key = keys_[right];
    LAMBENT_UNROLLED for (int k = 0; k < per_item; ++k) {
      const bool takes_right = right < pair.right_end && (left >= pair.left_end || less(right_key, left_key));
      const int at = takes_right ? right : left;
      own_[k] = pick(takes_right, right_key, left_key);
      if constexpr (table::has_values) own_origins_[k] = origin_at(smaller(at, count_ - 1));
      const Key next = keys_[at + 1];
      left = takes_right ? left : at + 1;
      right = takes_right ? at + 1 : right;
      left_key = pick(takes_right, left_key, next);
      right_key = pick(takes_right, next, right_key);
    }
    it_.barrier();
    if (first_ + per_item < pair.right_end && left != starts[it_.local_id() + 1]) atomic_ref(has_crossed).store(1);
    it_.barrier();
    if (has_crossed != 0) take_own();
    put_back();
  }

  item<1, Shape.group_size> it_;
  registers<Key, per_item>& own_;
  registers<int, per_item>& own_origins_;
  const table& from_;
  crossing_check& check_;
  Key* keys_;  // with room to read past the last
  std::uint16_t* origins_ = nullptr;
  std::int64_t left_;
  int left_count_;
  std::int64_t right_;
  int count_, first_;
};

// Without a branch on the comparison, which a processor could not predict.
template <class Key, class Value>
void merge_serially(const sort_table<Key, Value>& from, merge_ranges<std::int64_t> ranges,
                    const sort_table<Key, Value>& to, std::int64_t place, const auto& less) {
  auto& [left, left_end, right, right_end] = ranges;
  while (left < left_end && right < right_end) {
    const std::int64_t takes_right = less(from.keys[right], from.keys[left]) ? 1 : 0;
    const std::int64_t origin = left + ((right - left) & -takes_right);
    to.put(place++, from.keys[origin], from, origin);
    right += takes_right;
    left += 1 - takes_right;
  }
  const std::int64_t end = left < left_end ? left_end : right_end;
  LAMBENT_ROLLED for (std::int64_t i = left < left_end ? left : right; i < end; ++i)
      to.put(place++, from.keys[i], from, i);
}

// Sorts the rows [begin, end) of `data` by insertion into `spare` and then by merging between the two.
template <class Key, class Value>
void sort_serially(const sort_table<Key, Value>& data, const sort_table<Key, Value>& spare, std::int64_t begin,
                   std::int64_t end, bool ends_in_spare, const auto& less) {
  bool is_in_spare = true;
  std::int64_t run = tuning::insertion_run, limit = run;
  for (; limit < end - begin; limit *= 2) is_in_spare = !is_in_spare;
  if (is_in_spare != ends_in_spare) run /= 2;  // for one more pass

  LAMBENT_ROLLED for (std::int64_t i = begin; i < end; ++i) {
    const Key key = data.keys[i];
    std::int64_t place = i;
    LAMBENT_ROLLED for (; ((place - begin) & (run - 1)) != 0 && less(key, spare.keys[place - 1]); --place)
        spare.put(place, spare.keys[place - 1], spare, place - 1);
    spare.put(place, key, data, i);
  }
  for (is_in_spare = true; run < limit; run *= 2, is_in_spare = !is_in_spare) {
    const sort_table<Key, Value> from = is_in_spare ? spare : data, to = is_in_spare ? data : spare;
    for (std::int64_t first = begin; first < end; first += 2 * run)
      merge_serially(from, merge_ranges<std::int64_t>::pair_at(first, run, end), to, first, less);
  }
}

inline namespace LAMBENT_LAUNCH_NAMESPACE {

template <std::uint32_t Targets, tile_shape Shape, class Key, class Value, class Less>
event merge_sort_tiles(const queue& queue, const sort_table<Key, Value>& data, const Less& less,
                       std::source_location where) {
  using table = sort_table<Key, Value>;
  using local_tile = merge_tile<Shape, Key, Value>;
  const std::int64_t count = data.count(), tiles = pieces(count, Shape.size());
  const auto sort_pieces = [&](const table& spare, bool ends_in_spare) {
    const auto kernel = [data, count, less, to = ends_in_spare ? spare : data](item<1, Shape.group_size> it) {
      lambent_keep_resident(table::has_values ? 0 : Shape.resident);
      const std::int64_t first = it.group_id() * Shape.size(), end = smaller(first + Shape.size(), count);
      typename local_tile::own_run own;
      local_tile tile(it, data, {first, end, end, end}, own);
      tile.sort(less);
      tile.store(to, first);
    };
    return for_each_group<Targets, Shape.group_size>(queue, tiles, kernel, where);
  };
  const auto merge_pieces = [&](const merge_pass& pass, const table& from, const table& to) {
    const auto kernel = [pass, from, to, less](item<1, Shape.group_size> it) {
      lambent_keep_resident(table::has_values ? 0 : Shape.resident);
      typename local_tile::own_run own;
      local_tile tile(it, from, pass.sources_of(it.group_id()), own);
      tile.merge_ranges_once(less);
      tile.store(to, it.group_id() * Shape.size());
    };
    return for_each_group<Targets, Shape.group_size>(queue, tiles, kernel, where);
  };
  return merge_sort_with(queue, data, Shape.size(), less, sort_pieces, merge_pieces, where);
}

template <class Key, class Value, class Less>
event merge_sort_blocks(const queue& queue, const sort_table<Key, Value>& data, const Less& less,
                        std::source_location where) {
  using table = sort_table<Key, Value>;
  const std::int64_t count = data.count();
  const std::int64_t size = smaller<std::int64_t>(cut_into_blocks(machine_of(queue), count).begin(1),
                                                  tuning::fitting(tuning::merge_block_bytes, sizeof(Key), 1 << 20));
  const auto sort_pieces = [&](const table& spare, bool ends_in_spare) {
    const auto kernel = [data, spare, size, count, ends_in_spare, less](std::int64_t block) {
      sort_serially(data, spare, block * size, smaller(block * size + size, count), ends_in_spare, less);
    };
    return for_each_block<has_tiles<Key, Value>>(queue, pieces(count, size), kernel, where);
  };
  const auto merge_pieces = [&](const merge_pass& pass, const table& from, const table& to) {
    const auto kernel = [pass, from, to, less](std::int64_t block) {
      merge_serially(from, pass.sources_of(block), to, block * pass.piece_size, less);
    };
    return for_each_block<has_tiles<Key, Value>>(queue, pieces(count, size), kernel, where);
  };
  return merge_sort_with(queue, data, size, less, sort_pieces, merge_pieces, where);
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::algorithms
