#include "backends/cpu/combining.hpp"

#include "addresses/footprint.hpp"
#include "backends/cpu/update_arithmetic.hpp"
#include "support/arithmetic.hpp"

namespace lambent::detail {
namespace {

constexpr std::size_t lane_bytes = 16 << 10;  // for all variables; it stays in the first cache
constexpr std::int64_t lane_multiple = 64;
// A lane takes so many items before it is emptied into a wider total, which keeps rounding errors small.
constexpr std::int64_t most_rounds = 128;
constexpr std::size_t most_bytes_in_copies = std::size_t{256} << 20;
// A copy of so many elements costs about as much as the cache that it replaces.
constexpr std::size_t few_elements = 4096;
constexpr std::size_t elements_per_piece = 16 << 10;

// The running totals of one chunk's variables, one for each position in a run of items along a row.
class Lanes {
 public:
  Lanes(const table<update_target>& variables, std::int64_t count, std::uint64_t* totals)
      : variables_(variables), count_(count), totals_(totals) {
    for_each([&]<class Operation>(Operation, auto* lanes, std::uint64_t&) {
      std::fill_n(lanes, count, Operation::identity());
    });
  }

  // For a run that starts at index `first`.
  void pass(std::int64_t first, std::uint64_t* slots) {
    for (std::byte* lanes = storage_; const update_target& variable : variables_) {
      *slots++ = reinterpret_cast<std::uintptr_t>(lanes) - static_cast<std::uint64_t>(first) * variable.size;
      lanes += room_for(variable);
    }
  }

  void empty_into_totals() {
    for_each([&]<class Operation>(Operation, auto* lanes, std::uint64_t& bits) {
      for (std::int64_t left = count_; left > 1; left -= left / 2) {
        const auto* upper = lanes + (left - left / 2);
        for (std::int64_t lane = 0; lane < left / 2; ++lane) lanes[lane] = Operation::combine(lanes[lane], upper[lane]);
      }
      using Total = typename Operation::Total;
      bits = bits_of(Operation::template combine<Total>(from_bits<Total>(bits), lanes[0]));
      std::fill_n(lanes, count_, Operation::identity());
    });
  }

 private:
  std::size_t room_for(const update_target& variable) const { return round_up(count_, lane_multiple) * variable.size; }

  void for_each(auto&& visit) {
    std::uint64_t* total = totals_;
    for (std::byte* lanes = storage_; const update_target& variable : variables_) {
      with_arithmetic(variable, [&]<class Operation>(Operation operation) {
        visit(operation, reinterpret_cast<typename Operation::Number*>(lanes), *total++);
      });
      lanes += room_for(variable);
    }
  }

  const table<update_target>& variables_;
  std::int64_t count_;
  std::uint64_t* totals_;
  alignas(64) std::byte storage_[lane_bytes];
};

std::int64_t lanes_that_fit(const table<update_target>& variables) {
  std::size_t bytes = 0;
  for (const update_target& variable : variables) bytes += variable.size;
  return bytes == 0 ? std::numeric_limits<std::int64_t>::max()
                    : round_down<std::int64_t>(lane_bytes / bytes, lane_multiple);
}

}  // namespace

CombiningRun::CombiningRun(const KernelCall& call, cpu_function function, std::int64_t chunks, int threads)
    : call_(call),
      plan_(call.request.descriptor->combining),
      function_(function),
      chunks_(chunks),
      threads_(std::min<std::int64_t>(threads, chunks)),
      lane_count_(lanes_that_fit(plan_.variables)),
      totals_(call.scratch.vector<std::uint64_t>(chunks * plan_.variables.count)),
      tables_(call.scratch.vector<std::unique_ptr<PrivateTable>>(threads_ * plan_.tables.count)),
      times_(call.scratch.vector<Times>(threads_)) {
  times_.resize(threads_);
  for (const update_target& variable : plan_.variables) {
    totals_.push_back(with_arithmetic(variable, []<class Operation>(Operation) {
      return bits_of(typename Operation::Total{Operation::identity()});
    }));
  }
  while (totals_.size() < chunks * plan_.variables.count)
    totals_.push_back(totals_[totals_.size() - plan_.variables.count]);
  tables_.resize(threads_ * plan_.tables.count);
}

// A copy pays once the thread makes half as many updates as it has elements. Each item is taken to make one, until the
// count shows more.
std::span<std::unique_ptr<PrivateTable>> CombiningRun::tables_of(int thread) {
  const std::span own(tables_.data() + thread * plan_.tables.count, plan_.tables.count);
  const std::size_t own_items = call_.extents.items_in(call_.items()) / threads_;
  for (std::size_t number = 0; number < own.size(); ++number) {
    const std::size_t bytes = call_.table_bytes[number];
    std::unique_ptr<PrivateTable>& table = own[number];
    if (table == nullptr) {
      const update_target& target = plan_.tables[number];
      table = PrivateTable::make(target, {reinterpret_cast<std::byte*>(call_.arrays[target.array].flat()), bytes});
    }
    if (table->copy.empty() && bytes != 0 && bytes <= most_bytes_in_copies / tables_.size() &&
        table->elements <= std::max(few_elements, 2 * std::max(own_items, table->far_updates))) {
      table->make_copy();
    }
  }
  return own;
}

void CombiningRun::run_chunk(int thread, std::int64_t chunk, const Box& box, const cpu_group& group,
                             const std::function<void()>& run_with_atomics) {
  const std::span<std::unique_ptr<PrivateTable>> tables = tables_of(thread);
  const auto has_copy = [](const std::unique_ptr<PrivateTable>& table) { return !table->copy.empty(); };
  if (plan_.variables.count != 0 || std::ranges::any_of(tables, has_copy))
    return combine_chunk(tables, chunk, box, group);

  // The cache then only fetches ahead, which helps on some processors and hinders on others.
  const bool is_scattered = std::ranges::all_of(tables, [](const std::unique_ptr<PrivateTable>& table) {
    return table->far_updates > few_elements && table->absorbed_updates < table->far_updates / 16;
  });
  Times& times = times_[thread];
  const bool takes_atomics = is_scattered && times.with_atomics < times.combined;
  const auto start = std::chrono::steady_clock::now();
  takes_atomics ? run_with_atomics() : combine_chunk(tables, chunk, box, group);
  (takes_atomics ? times.with_atomics : times.combined) =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void CombiningRun::combine_chunk(std::span<std::unique_ptr<PrivateTable>> tables, std::int64_t chunk, const Box& box,
                                 const cpu_group& group) {
  Scratch scratch;
  auto slots = scratch.vector<std::uint64_t>(call_.arrays.size() + call_.values.size() + plan_.variables.count +
                                             3 * tables.size() + 1);
  for (const DeviceAddress& array : call_.arrays) slots.push_back(array.flat());
  slots.resize(slots.size() + plan_.variables.count);
  for (const std::unique_ptr<PrivateTable>& table : tables) {
    slots.push_back(reinterpret_cast<std::uintptr_t>(table->copy.data()));
    slots.push_back(reinterpret_cast<std::uintptr_t>(static_cast<far_table*>(table.get())));
  }
  for (const std::uint64_t value : call_.values) slots.push_back(value);
  for (const std::unique_ptr<PrivateTable>& table : tables) slots.push_back(table->copy.size());
  slots.push_back(call_.fault.flat());
  if (plan_.variables.count == 0) return function_(slots.data(), box.begin.data(), box.end.data(), &group);

  // Each call takes some rows of one plane, or a part of one row.
  const std::size_t last = call_.extents.dimensions - 1;
  const std::int64_t width = std::min(box.end[last] - box.begin[last], lane_count_);
  const std::int64_t most_rows = box.end[last] - box.begin[last] <= lane_count_ ? most_rounds : 1;
  Lanes lanes(plan_.variables, width, &totals_[chunk * plan_.variables.count]);
  std::int64_t rounds = 0;
  for (Box tile = box; tile.begin[0] < box.end[0];) {
    for (std::size_t dimension = 0; dimension <= last; ++dimension) {
      const std::int64_t step = dimension == last ? width : dimension + 1 == last ? most_rows : 1;
      tile.end[dimension] = tile.begin[dimension] + std::min(step, box.end[dimension] - tile.begin[dimension]);
    }
    if (rounds >= most_rounds) {
      lanes.empty_into_totals();
      rounds = 0;
    }
    lanes.pass(tile.begin[last], &slots[call_.arrays.size()]);
    function_(slots.data(), tile.begin.data(), tile.end.data(), &group);
    rounds += last == 0 ? 1 : tile.end[last - 1] - tile.begin[last - 1];
    std::size_t moving = last;
    for (; moving > 0 && tile.end[moving] == box.end[moving]; --moving) tile.begin[moving] = box.begin[moving];
    tile.begin[moving] = tile.end[moving];
  }
  lanes.empty_into_totals();
}

void CombiningRun::apply(Workers& workers) {
  for (std::size_t table = 0; table < plan_.tables.count; ++table) apply_table(table, workers);
  for (std::size_t number = 0; number < plan_.variables.count; ++number) {
    const update_target& variable = plan_.variables[number];
    const std::int64_t offset =
        value_of_step(call_.request.descriptor->pattern_steps.begin(), variable.offset, call_.values);
    with_arithmetic(variable, [&]<class Operation>(Operation) {
      typename Operation::Total total = Operation::identity();
      for (std::int64_t chunk = 0; chunk < chunks_; ++chunk)
        total = Operation::combine(total, from_bits<decltype(total)>(totals_[chunk * plan_.variables.count + number]));
      Operation::apply(reinterpret_cast<void*>(call_.arrays[variable.array].flat() + offset), total);
    });
  }
}

void CombiningRun::apply_table(std::size_t table, Workers& workers) {
  auto with_copies = call_.scratch.vector<PrivateTable*>(threads_);
  for (std::size_t thread = 0; thread < threads_; ++thread) {
    PrivateTable* own = tables_[thread * plan_.tables.count + table].get();
    if (own == nullptr) continue;
    own->flush_cache();
    if (!own->copy.empty()) with_copies.push_back(own);
  }
  if (with_copies.empty()) return;
  const std::size_t elements = with_copies[0]->elements;
  Pace unknown;
  workers.run(divide_up(elements, elements_per_piece), elements, unknown, [&](int, std::size_t piece) {
    with_copies[0]->apply_copies(with_copies, piece * elements_per_piece,
                                 std::min((piece + 1) * elements_per_piece, elements));
  });
}

}  // namespace lambent::detail
