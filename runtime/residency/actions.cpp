#include "residency/actions.hpp"

#include "residency/host_code.hpp"
#include "residency/new_array.hpp"
#include "residency/output.hpp"
#include "residency/table.hpp"
#include "support/failure.hpp"

namespace lambent::detail {
namespace {

using enum host_action;

// As many checks as one takes that must lock the table.
constexpr std::size_t cost_of_a_search = 8;

bool is_watched(HostRange range, watched_addresses watched) {
  return range.overlaps({watched.first, watched.first + watched.count});
}

IdleGaps& gaps_for(Table& table, const Action& action) {
  return action.kind == read ? table.idle_reads : table.idle_writes;
}

// Notes the stretch around an access that needs no checks, if there is one.
void remember_gap(Table& table, const Action& action) {
  HostRange gap{1, UINTPTR_MAX};
  for (const std::shared_ptr<Entry>& entry : table.entries()) {
    if (!entry->range.overlaps(gap) || (action.kind == read && !entry->is_ahead_of_host())) continue;
    if (entry->range.overlaps(action.range)) {
      gap = action.kind == read ? gap.intersection(entry->lately_fetched()) : HostRange{};
      if (!gap.contains(action.range)) return;
    } else {
      entry->range.end <= action.range.begin ? gap.begin = entry->range.end : gap.end = entry->range.begin;
    }
  }
  gaps_for(table, action).add(gap);
}

// Whatever can be told with no allocation and no driver.
bool needs_nothing(Table& table, const Action& action) {
  switch (action.kind) {
    case call: return has_checks(action.address);
    case leave: return returns_to_checks(action.address);
    case wait: return table.unfinished.queue == nullptr;
    case use_new_array: return action.address == nullptr || action.range.size() < smallest_resident_bytes;
    case synchronize:
    case meet_team:
    case unwind:
    case use_stdout:
    case use_file:
    case use_stream: return false;
    case use_object:
    case delete_object: break;
    default:
      if (!is_watched(action.range, action.kind == read ? lambent_watched.reads : lambent_watched.writes)) return true;
  }
  const CallSite site({});
  const std::lock_guard lock(table.mutex);
  bool is_settled = true, is_idle = true, may_be_in_gap = !action.range.empty();
  const auto visit = [&](Entry& entry) {
    if (!action.concerns(entry)) return false;
    is_idle = false;
    if (!action.is_access()) return true;
    if (action.kind == read && !entry.is_ahead_of_host()) return false;
    if (entry.is_worn_out_by_visit() || !entry.is_ready(action.range, action.use())) is_settled = false;
    may_be_in_gap = may_be_in_gap && action.kind == read && entry.lately_fetched().contains(action.range);
    return false;
  };
  // An object may begin anywhere below its arrays.
  const bool is_about_object = action.kind == use_object || action.kind == delete_object;
  if (table.find(is_about_object ? HostRange{action.range.begin, UINTPTR_MAX} : action.range, visit) != nullptr)
    return false;
  if (is_idle) table.patience -= std::min(table.patience, cost_of_a_search);
  if (may_be_in_gap && action.is_access()) remember_gap(table, action);
  return is_settled;
}

void access(Table& table, const Action& action) {
  table.make_ready(action.range, action.use(), cause_of(action.kind));
  const auto is_worn_out = [&](Entry& entry) { return action.concerns(entry) && entry.is_worn_out(); };
  table.release_if([&](Entry& entry) { return is_worn_out(entry) && (action.kind != read || !entry.has_data()); },
                   cause_of(action.kind));
  // Once the host has all of an array, it reads that with no more visits.
  for (const std::shared_ptr<Entry>& entry : std::vector(table.entries())) {
    if (!is_worn_out(*entry)) continue;
    entry->visits = 0;
    table.make_ready(entry->range, Use::read, cause_of(read), entry.get());
  }
}

void print(Table& table, const Action& action) {
  const bool is_plain = action.kind == use_stream ? is_plain_stream(action.address)
                                                  : is_plain_file(action.kind == use_file ? action.address : stdout);
  is_plain ? table.finish() : table.release_all(cause_of(action.kind));
}

void perform(Table& table, const Action& action) {
  const auto concerns = [&](Entry& entry) { return action.concerns(entry); };
  switch (action.kind) {
    case read:
    case write:
    case overwrite: return access(table, action);
    case delete_bytes:
    case free: return table.forget(action.range);
    case delete_object:
      if (const NewArray* array = NewArray::starting_at(action.range.begin))
        return table.forget(HostRange(array->range));
      // An array that starts there lies in that object.
      table.discard_if([&](Entry& entry) { return entry.is_one_array() && entry.range.begin == action.range.begin; });
      [[fallthrough]];
    case use_object:
    case reallocate: return table.release_if(concerns, cause_of(action.kind));
    case use_new_array: return NewArray::note(table, action.range);
    case wait: return table.finish();
    case use_stdout:
    case use_file:
    case use_stream: return print(table, action);
    default: return table.release_all(cause_of(action.kind));
  }
}

// Without an action, brings all arrays back.
[[gnu::noinline]] void carry_out(const Action* action) {
  const CallSite site(Table::own()->file, Table::own()->line);
  // No handler may allocate or free memory, and there may be many containers to free.
  const bool uses_allocator =
      action != nullptr && (action->kind == delete_bytes || action->kind == free || action->kind == use_new_array);
  if (!uses_allocator && has_interrupted_foreign_code()) return;
  insist_on([&] {
    const OwnTable table;
    if (table) action != nullptr ? perform(*table, *action) : table->release_all(too_many_checks);
  });
}

}  // namespace

HostRange before_host_action(const Action& action, const char* file, std::uint32_t line) noexcept {
  Table& table = *Table::own();
  if (line != 0) std::tie(table.file, table.line) = std::tie(file, line);
  const HostRange gap = action.is_access() ? gaps_for(table, action).around(action.range) : HostRange{};
  if (gap.empty() && !needs_nothing(table, action)) return carry_out(&action), gap;
  if (table.patience == 0) return carry_out(nullptr), gap;
  --table.patience;
  return gap;
}

void before_calling(const void* function) {
  if (Table::own() != nullptr && !has_checks(function)) release_own_table(cause_of(call));
}

}  // namespace lambent::detail
