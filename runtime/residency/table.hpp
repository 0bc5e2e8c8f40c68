// One thread's entries. It exists only while that thread runs code that has the compiler's checks, or a call that they
// know, and that is why no program without races can tell that a copy was put off.
#pragma once

#include "residency/entry.hpp"
#include "residency/idle_gaps.hpp"

#include <lambent/detail/residency.hpp>

#include <functional>
#include <mutex>
#include <unordered_set>

extern "C" LAMBENT_API constinit thread_local lambent::detail::watch_state lambent_watched;

namespace lambent::detail {

// A copy takes as long to start as so many checks that come to the runtime.
inline constexpr std::size_t least_patience = 16384;

// Other threads only take entries out. They hold `mutex`, as its own thread does for all but the data from `unfinished`
// on.
class Table {
 public:
  // This thread's, or null.
  static Table* own() { return own_; }

  std::recursive_timed_mutex mutex;
  std::atomic<std::uintptr_t> first_address = 0, end_address = 0;  // around its entries, when it was last unlocked

  const std::vector<std::shared_ptr<Entry>>& entries() const { return entries_; }
  // Every use of the table takes time for each entry.
  bool is_full() const { return entries_.size() >= 512; }
  bool has_open_buffers() const { return open_buffers_ != 0; }
  void add(std::shared_ptr<Entry> entry);
  // Of those whose range overlaps this one, the first that passes the test, or null. Far faster than a walk through
  // all.
  Entry* find(HostRange range, auto&& test) const {
    for (std::size_t number = 0; number < ranges_.size(); ++number) {
      if (ranges_[number].begin < range.end && range.begin < ranges_[number].end && test(*entries_[number]))
        return entries_[number].get();
    }
    return nullptr;
  }

  using Test = std::function<bool(Entry&)>;
  // Hands them back first.
  void release_if(const Test& test, const char* cause);
  void release_all(const char* cause);
  void discard_if(const Test& test);

  // For all entries that have data in the range, or only one.
  void make_ready(HostRange range, Use use, const char* cause, const Entry* only = nullptr);
  void note_write(HostRange range);
  void forget(HostRange freed);

  // The last launch that returned before it had run. To the program, it has.
  Mark unfinished;
  void finish() { std::exchange(unfinished, {}).wait(); }

  // Checks that found nothing to do since the last launch. Once they have cost as much as the copies would, it is
  // better to make those.
  std::size_t patience = 0;

  // Of the last check or launch in the user's own code.
  const char* file = nullptr;
  std::uint32_t line = 0;

  std::array<std::uintptr_t, 64> safe_returns{};  // a cache of those into code that has checks

  // The places in the code whose last array was freed before the host had read it: see choice/account.hpp.
  std::unordered_set<std::uint64_t> scratch_sites;

  IdleGaps idle_reads, idle_writes;  // since it was last changed

 private:
  friend class OwnTable;
  friend class Loan;

  static inline constinit thread_local Table* own_ = nullptr;
  std::vector<std::shared_ptr<Entry>> entries_;
  std::vector<HostRange> ranges_;  // theirs, side by side
  std::size_t open_buffers_ = 0;
};

// Likewise in this thread's table, for a test that changes nothing. Other threads take out only entries that have data.
const Entry* find_own_entry(HostRange range, auto&& test) {
  Table* table = Table::own();
  if (table == nullptr) return nullptr;
  const std::lock_guard lock(table->mutex);
  return table->find(range, test);
}

// This thread's table, locked. At the end, tells the checks what it holds, and does away with it if that is nothing.
class OwnTable {
 public:
  OwnTable() {
    if (Table::own() != nullptr) lock();
  }
  OwnTable(const OwnTable&) = delete;
  OwnTable& operator=(const OwnTable&) = delete;
  ~OwnTable() {
    if (table_ != nullptr) unlock();
  }

  explicit operator bool() const { return table_ != nullptr; }
  Table* operator->() const { return table_; }
  Table& operator*() const { return *table_; }
  // Makes it if need be.
  Table& open();
  // By a launch, or another call of the user's. Renews its patience.
  void note_use();

 private:
  void lock();
  void unlock() noexcept;

  static inline constinit thread_local int depth_ = 0;
  Table* table_ = nullptr;
};

// Hands back the entries of other threads that overlap one of the ranges.
void release_from_other_threads(std::span<const HostRange> ranges, const char* cause);

// Before the runtime reads the user's memory itself.
inline void fetch_for_runtime(const void* first, std::size_t bytes, const char* cause) {
  if (Table::own() == nullptr) return;
  const watched_addresses& watched = lambent_watched.reads;
  if (range_at(first, bytes).overlaps({watched.first, watched.first + watched.count}))
    OwnTable()->make_ready(range_at(first, bytes), Use::read, cause);
}

inline void release_own_table(const char* cause) {
  if (const OwnTable table; table) table->release_all(cause);
}

// After a device has failed. Throws the same error, and names the arrays that could not be brought back.
[[noreturn]] void salvage_and_throw(const device_error& failure);

// For a call across which arrays stay on their devices.
decltype(auto) salvaging(auto&& call) {
  try {
    return call();
  } catch (const device_error& failure) {
    salvage_and_throw(failure);
  }
}

}  // namespace lambent::detail
