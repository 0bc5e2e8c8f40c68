#include "backends/cpu/private_table.hpp"

#include "backends/cpu/update_arithmetic.hpp"

#include <lambent/detail/linkage.hpp>

#include <array>
#include <new>
#include <utility>

namespace lambent::detail {
namespace {

template <class Operation>
class TypedTable final : public PrivateTable {
  using Number = typename Operation::Number;

 public:
  explicit TypedTable(std::span<std::byte> array)
      : array_(array.data()), lead_(-reinterpret_cast<std::uintptr_t>(array.data()) % sizeof(Number)) {
    elements = (std::max(array.size(), lead_) - lead_) / sizeof(Number);
  }

  void add(void* place, std::uint64_t bits) override {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    if (far_updates++ == 0) cache_.fill({});
    Entry& entry = cache_[reinterpret_cast<std::uintptr_t>(place) * golden_ratio >> (64 - cache_bits)];
    if (entry.place == place) {
      ++absorbed_updates;
      entry.number = Operation::combine(entry.number, from_bits<Number>(bits));
      return;
    }
    if (entry.place != nullptr) evicted_[evicted_count_++] = entry;
    if (evicted_count_ == evicted_.size()) apply_evicted();
    entry = {place, from_bits<Number>(bits)};
  }

  void flush_cache() override {
    if (far_updates == 0) return;
    apply_evicted();
    for (const Entry& entry : cache_) {
      if (entry.place != nullptr) Operation::apply(entry.place, entry.number);
    }
  }

  void make_copy() override {
    storage_.reset(new (std::nothrow) Number[elements + 2 * padding]);
    if (storage_ == nullptr) return;
    std::fill_n(numbers(), elements, Operation::identity());
    copy = {reinterpret_cast<std::byte*>(numbers()) - lead_, lead_ + elements * sizeof(Number)};
  }

  void apply_copies(std::span<PrivateTable* const> all, std::size_t first, std::size_t end) override {
    Number* totals = numbers();
    for (PrivateTable* other : all.subspan(1)) {
      const Number* more = static_cast<TypedTable*>(other)->numbers();
      for (std::size_t at = first; at < end; ++at) totals[at] = Operation::combine(totals[at], more[at]);
    }
    for (std::size_t at = first; at < end; ++at) Operation::apply(array_ + lead_ + at * sizeof(Number), totals[at]);
  }

 private:
  struct Entry {
    void* place;
    Number number;
  };
  static constexpr int cache_bits = 10;
  static constexpr std::size_t padding = 128 / sizeof(Number);  // keeps other threads off its cache lines

  Number* numbers() { return storage_.get() + padding; }

  // An atomic waits for all before it, so their lines are fetched together first.
  void apply_evicted() {
    const std::span entries(evicted_.data(), std::exchange(evicted_count_, 0));
    for (const Entry& entry : entries) __builtin_prefetch(entry.place, /*for writing*/ 1);
    for (const Entry& entry : entries) Operation::apply(entry.place, entry.number);
  }

  std::byte* array_;
  std::size_t lead_;  // up to the array's first aligned number
  std::unique_ptr<Number[]> storage_;
  std::array<Entry, 1 << cache_bits> cache_;
  std::array<Entry, 64> evicted_;
  std::size_t evicted_count_ = 0;
};

}  // namespace

std::unique_ptr<PrivateTable> PrivateTable::make(const update_target& target, std::span<std::byte> array) {
  return with_arithmetic(target, [&]<class Operation>(Operation) -> std::unique_ptr<PrivateTable> {
    return std::make_unique<TypedTable<Operation>>(array);
  });
}

extern "C" LAMBENT_API void lambent_update_far(far_table* table, void* place, std::uint64_t bits) noexcept {
  table->add(place, bits);
}

}  // namespace lambent::detail
