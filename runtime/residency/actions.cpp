#include "residency/actions.hpp"

#include "observe/log.hpp"
#include "residency/host_code.hpp"
#include "residency/output.hpp"
#include "residency/table.hpp"
#include "support/failure.hpp"

#include <malloc.h>

#include <cerrno>

namespace lambent::detail {
namespace {

using enum host_action;

// As many checks as one takes that must lock the table.
constexpr std::size_t cost_of_a_search = 8;

const char* cause_of(host_action action) {
  switch (action) {
    case read: return "the host reads it here; a kernel or an algorithm could do that in place";
    case write:
    case overwrite: return "the host writes it here; a kernel could do that in place";
    case use_object: return "a library function is given its address";
    case reallocate: return "realloc may move it";
    case call:
      return "the host calls code that may use any array; compile that with lambent-c++ -O2, or call it less often";
    case leave:
      return "the function returns to code that may use any array; compile the caller with lambent-c++ -O2 too";
    case synchronize:
      return "an atomic, a fence or assembly lets other threads use any array; do that less often, or make the atomic "
             "relaxed";
    case unwind: return "an exception is thrown";
    case use_stdout:
    case use_file:
    case use_stream: return "the output may go to code that uses any array; print to a terminal or a file";
    default: return "the host may be freeing it";
  }
}

constexpr const char* too_many_checks =
    "the host has done so much work since the last launch that watching it costs more than the copy";

constexpr const char* giving_up =
    "{}\nThe results of earlier launches are lost, so the program ends here. With LAMBENT_RESIDENT=off, the launch "
    "that "
    "fails throws an exception.";

struct Action {
  host_action kind;
  const void* address;
  HostRange range;

  bool is_access() const { return kind <= overwrite; }
  Use use() const { return kind == read ? Use::read : kind == write ? Use::write : Use::overwrite; }
  bool concerns(const Entry& entry) const {
    return kind == use_object || kind == delete_object ? entry.may_share_object_with(range.begin)
                                                       : entry.overlaps(range);
  }
};

bool is_watched(HostRange range, watched_addresses watched) {
  return range.overlaps({watched.first, watched.first + watched.count});
}

// Whatever can be told with no allocation and no driver.
bool needs_nothing(Table& table, const Action& action) {
  switch (action.kind) {
    case call: return has_checks(action.address);
    case leave: return returns_to_checks(action.address);
    case wait: return table.unfinished.queue == nullptr;
    case synchronize:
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
  bool is_settled = true, is_idle = true;
  for (const std::shared_ptr<Entry>& entry : table.entries()) {
    if (!action.concerns(*entry)) continue;
    is_idle = false;
    if (!action.is_access()) return false;
    if (action.kind == read && !entry->is_ahead_of_host()) continue;
    if (entry->is_worn_out_by_visit() || !entry->is_ready(action.range, action.use())) is_settled = false;
  }
  if (is_idle) table.patience -= std::min(table.patience, cost_of_a_search);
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
      // An array that starts there lies in that object.
      table.discard_if([&](Entry& entry) { return entry.is_one_array() && entry.range.begin == action.range.begin; });
      [[fallthrough]];
    case use_object:
    case reallocate: return table.release_if(concerns, cause_of(action.kind));
    case wait: return table.finish();
    case use_stdout:
    case use_file:
    case use_stream: return print(table, action);
    default: return table.release_all(cause_of(action.kind));
  }
}

// Without an action, brings all arrays back.
[[gnu::noinline]] void carry_out(const Action* action) {
  const int saved_errno = errno;
  const CallSite site(Table::own()->file, Table::own()->line);
  // No handler may free memory, and there may be many containers to free.
  if ((action == nullptr || action->kind != delete_bytes) && has_interrupted_foreign_code()) return;
  // A device that has failed for good fails again.
  for (const bool is_last_try : {false, true}) {
    try {
      const OwnTable table;
      if (table) action != nullptr ? perform(*table, *action) : table->release_all(too_many_checks);
      break;
    } catch (const std::exception& failure) {
      print_message(fmt::format(fmt::runtime(is_last_try ? giving_up : "warning: {}; trying again"), failure.what()));
      if (is_last_try) std::terminate();
    }
  }
  errno = saved_errno;
}

}  // namespace

void before_host_action(host_action kind, const void* address, std::uint64_t bytes, const char* file,
                        std::uint32_t line) noexcept {
  if (kind == use_string)
    std::tie(kind, address) = std::pair(use_object, static_cast<const std::string*>(address)->data());
  if (kind == free || kind == reallocate) bytes = malloc_usable_size(const_cast<void*>(address));
  const Action action{kind, address, range_at(address, bytes)};
  Table& table = *Table::own();
  if (line != 0) std::tie(table.file, table.line) = std::tie(file, line);
  if (!needs_nothing(table, action)) return carry_out(&action);
  if (table.patience == 0) return carry_out(nullptr);
  --table.patience;
}

void before_calling(const void* function) {
  if (Table::own() != nullptr && !has_checks(function)) release_own_table(cause_of(call));
}

}  // namespace lambent::detail
