#include "residency/table.hpp"

#include "backends/unloading.hpp"
#include "memory/eviction.hpp"
#include "residency/device_copy.hpp"
#include "residency/output.hpp"
#include "support/failure.hpp"
#include "support/scope_exit.hpp"

#include <fmt/ranges.h>

constinit thread_local lambent::detail::watch_state lambent_watched{};

namespace lambent::detail {
namespace {

// A check that comes to the runtime takes about as long as it does to copy so many bytes there and back.
constexpr std::size_t bytes_per_check = 64;
// Two threads that each hold their own table may both want room.
constexpr std::chrono::milliseconds longest_wait_to_evict{100};

struct Tables {
  static Tables& all() {
    static Tables& tables = *new Tables;
    return tables;
  }

  std::vector<std::shared_ptr<Table>> share() {
    const std::lock_guard lock(mutex);
    return open;
  }

  std::mutex mutex;
  std::vector<std::shared_ptr<Table>> open;
  std::atomic<std::size_t> count = 0;
};

void list_idle_copies(const Accelerator& device, EvictionOrder& order) {
  for (const std::shared_ptr<Table>& table : Tables::all().share()) {
    const std::unique_lock lock(table->mutex, longest_wait_to_evict);
    if (!lock) continue;
    for (const std::shared_ptr<Entry>& entry : table->entries()) {
      const auto* copy = DeviceCopy::from(*entry);
      if (copy == nullptr || copy->pins != 0 || !copy->is_on(device)) continue;
      order.emplace(copy->last_used, [table, chosen = std::weak_ptr(entry), bytes = copy->device_bytes()] {
        const std::unique_lock again(table->mutex, longest_wait_to_evict);
        const std::shared_ptr<Entry> idle = again ? chosen.lock() : nullptr;
        if (idle == nullptr || idle->pins != 0) return std::size_t{0};
        table->release_if([&](Entry& each) { return &each == idle.get(); }, "the device needs the room");
        return bytes;
      });
    }
  }
}

watched_addresses around(HostRange range) {
  return range.empty() ? watched_addresses{}
                       : watched_addresses{range.size() + short_access_bytes, range.begin - short_access_bytes};
}

// The entry's copies may make room on its device, which changes the table.
void working_on(std::vector<std::shared_ptr<Entry>> entries, const Table::Test& test, auto&& work) {
  std::erase_if(entries, [&](const std::shared_ptr<Entry>& entry) { return !test(*entry); });
  for (const std::shared_ptr<Entry>& entry : entries) ++entry->pins;
  const ScopeExit unpin([&] {
    for (const std::shared_ptr<Entry>& entry : entries) --entry->pins;
  });
  for (const std::shared_ptr<Entry>& entry : entries) work(entry);
}

}  // namespace

void Table::add(std::shared_ptr<Entry> entry) {
  open_buffers_ += entry->kind == Entry::Kind::open_buffer ? 1 : 0;
  ranges_.push_back(entries_.emplace_back(std::move(entry))->range);
}

void Table::release_if(const Test& test, const char* cause) {
  if (std::ranges::none_of(entries_, [&](const std::shared_ptr<Entry>& entry) { return test(*entry); })) return;
  working_on(entries_, test, [&](const std::shared_ptr<Entry>& entry) {
    entry->hand_back(cause);
    discard_if([&](Entry& each) { return &each == entry.get(); });
  });
}

void Table::release_all(const char* cause) {
  release_if([](Entry&) { return true; }, cause);
  finish();
}

void Table::discard_if(const Test& test) {
  std::vector<std::shared_ptr<Entry>> gone;  // an entry's end may come back to the table
  std::erase_if(entries_, [&](const std::shared_ptr<Entry>& entry) {
    return test(*entry) ? (gone.push_back(entry), true) : false;
  });
  if (gone.empty()) return;
  open_buffers_ -= std::ranges::count(gone, Entry::Kind::open_buffer, &Entry::kind);
  ranges_.resize(entries_.size());
  std::ranges::transform(entries_, ranges_.begin(), &Entry::range);
}

void Table::make_ready(HostRange range, Use use, const char* cause, const Entry* only) {
  if (use != Use::read) note_write(range);
  const auto is_behind = [&](Entry& entry) {
    return (only == nullptr || only == &entry) && entry.has_data() && entry.overlaps(range) &&
           !entry.is_ready(range, use);
  };
  if (find(range, is_behind) == nullptr) return;
  working_on(entries_, is_behind, [&](const std::shared_ptr<Entry>& entry) { entry->make_ready(range, use, cause); });
}

void Table::note_write(HostRange range) {
  find(range, [&](Entry& entry) {
    if (!entry.has_data() && entry.overlaps(range)) entry.note_write();
    return false;
  });
}

void Table::forget(HostRange freed) {
  std::vector<const Entry*> cut;
  discard_if([&](Entry& entry) {
    if (!entry.overlaps(freed)) return false;
    const Entry::Remains remains = entry.forget(freed);
    if (remains == Entry::Remains::unknown) cut.push_back(&entry);
    return remains == Entry::Remains::nothing;
  });
  release_if([&](Entry& entry) { return std::ranges::count(cut, &entry) != 0; }, "the host frees a part of it");
}

Table& OwnTable::open() {
  if (table_ != nullptr) return *table_;
  if (Table::own_ != nullptr) return lock(), *table_;
  evict_also(list_idle_copies);
  prepare_for_output();
  const auto table = std::make_shared<Table>();
  Tables& tables = Tables::all();
  const std::lock_guard all(tables.mutex);
  tables.open.push_back(table);
  ++tables.count;
  // The caller may hold buffers, which come later in the order of locks. But no one else knows of this one yet.
  while (!table->mutex.try_lock()) {
  }
  ++depth_;
  return *(Table::own_ = table_ = table.get());
}

void OwnTable::note_use() {
  table_->file = CallSite::where().file_name();
  table_->line = CallSite::where().line();
  table_->patience = least_patience;
  for (const std::shared_ptr<Entry>& entry : table_->entries_) table_->patience += entry->weight() / bytes_per_check;
}

void OwnTable::lock() {
  table_ = Table::own_;
  table_->mutex.lock();
  ++depth_;
}

void OwnTable::unlock() noexcept {
  std::unique_lock lock(table_->mutex, std::adopt_lock);
  if (--depth_ != 0) return;
  HostRange writes, reads;
  for (std::size_t number = 0; number < table_->ranges_.size(); ++number) {
    const HostRange range = table_->ranges_[number];
    writes = writes.hull(range);
    if (!reads.contains(range) && table_->entries_[number]->is_ahead_of_host()) reads = reads.hull(range);
  }
  table_->first_address = writes.begin;
  table_->end_address = writes.end;
  lambent_watched = {around(writes), around(reads)};
  table_->idle_reads.clear();
  table_->idle_writes.clear();
  if (!table_->entries_.empty()) return;
  // No results are left that a failure could spoil, and the queue's next call reports it.
  if (!drivers_unloading()) ignoring_errors([&] { table_->finish(); });
  table_->unfinished = {};
  lock.unlock();
  Table::own_ = nullptr;
  Tables& tables = Tables::all();
  const std::lock_guard all(tables.mutex);
  std::erase_if(tables.open, [&](const std::shared_ptr<Table>& each) { return each.get() == table_; });
  --tables.count;
}

void release_from_other_threads(std::span<const HostRange> ranges, const char* cause) {
  if (ranges.empty() || Tables::all().count <= (Table::own() != nullptr ? 1 : 0)) return;
  for (const std::shared_ptr<Table>& table : Tables::all().share()) {
    // Its thread holds the lock for the length of a launch.
    const auto is_near = [hull = HostRange{table->first_address, table->end_address}](HostRange range) {
      return hull.overlaps(range);
    };
    if (table.get() == Table::own() || std::ranges::none_of(ranges, is_near)) continue;
    const std::lock_guard lock(table->mutex);
    table->release_if(
        [&](Entry& entry) {
          return entry.has_data() &&
                 std::ranges::any_of(ranges, [&](HostRange range) { return entry.overlaps(range); });
        },
        cause);
  }
}

void salvage_and_throw(const device_error& failure) {
  std::vector<std::string> lost;
  for (const OwnTable table; table && !table->entries().empty();) {
    const std::shared_ptr<Entry> entry = table->entries().back();
    const auto is_that = [&](Entry& each) { return &each == entry.get(); };
    try {
      table->release_if(is_that, "a device has failed");
    } catch (const error&) {
      lost.push_back(entry->name);
      table->discard_if(is_that);
    }
  }
  if (lost.empty()) throw failure;
  throw device_error(
      fmt::format("{}; what earlier launches wrote to {} is lost", failure.what(), fmt::join(lost, ", ")));
}

}  // namespace lambent::detail
