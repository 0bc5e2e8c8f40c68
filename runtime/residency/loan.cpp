#include "residency/loan.hpp"

#include "residency/host_code.hpp"
#include "support/failure.hpp"

namespace lambent::detail {
namespace {

// As many checks as one takes that must wait for the other threads' turns at the table.
constexpr std::size_t cost_of_a_turn = 256;

}  // namespace

HostRange Loan::Zones::settled_around(HostRange range) {
  HostRange gap{1, UINTPTR_MAX};
  for (Zone& zone : zones_) {
    if (std::atomic_ref(zone.is_settled).load(std::memory_order_acquire)) continue;
    if (zone.range.end > range.begin)
      return zone.range.begin < range.end ? HostRange{} : HostRange{gap.begin, zone.range.begin};
    gap.begin = zone.range.end;
  }
  return gap;
}

Loan::Loan() : table_(*Table::own()), patience_(table_.patience), least_patience_left_(patience_) {
  const std::lock_guard lock(table_.mutex);
  for (const std::shared_ptr<Entry>& entry : table_.entries()) {
    all_.add(entry->range);
    if (entry->is_ahead_of_host()) unread_.add(entry->range);
  }
  all_.close();
  unread_.close();
  Table::own_ = nullptr;
  lambent_watched = {};
}

Loan::~Loan() {
  Table::own_ = &table_;
  const OwnTable renews_watch;
  table_.patience = least_patience_left_;
}

void Loan::borrow() {
  borrower_ = new Borrower{*this, patience_};
  lambent_watched = watched_;
}

void Loan::end_borrowing() {
  if (borrower_ == nullptr) return;
  lambent_watched = {};
  const std::unique_ptr<Borrower> borrower(std::exchange(borrower_, nullptr));
  std::atomic<std::size_t>& least_left = borrower->loan.least_patience_left_;
  std::size_t least = least_left.load(std::memory_order_relaxed);
  while (borrower->patience < least && !least_left.compare_exchange_weak(least, borrower->patience)) {
  }
}

HostRange Loan::before_host_action(const Action& action, const char* file, std::uint32_t line) noexcept {
  Loan& loan = borrower_->loan;
  const HostRange gap = action.is_access() ? loan.settled_around(action) : HostRange{};
  if (borrower_->patience == 0 || (gap.empty() && !loan.needs_nothing(action)))
    return loan.carry_out(action, file, line), gap;
  --borrower_->patience;
  return gap;
}

bool Loan::needs_nothing(const Action& action) {
  using enum host_action;
  switch (action.kind) {
    case read:
    case write:
    case overwrite:
    case delete_bytes:
    case free:
    case reallocate: return !settled_around(action).empty();
    case call: return has_checks(action.address);
    case use_new_array:
    case meet_team: return true;
    default: return false;
  }
}

HostRange Loan::settled_around(const Action& action) {
  const bool reads = action.kind == host_action::read;
  IdleGaps& gaps = reads ? borrower_->idle_reads : borrower_->idle_writes;
  if (const HostRange known = gaps.around(action.range); !known.empty()) return known;
  const HostRange gap = (reads ? unread_ : all_).settled_around(action.range);
  if (!gap.empty()) gaps.add(gap);
  return gap;
}

[[gnu::noinline]] void Loan::carry_out(const Action& action, const char* file, std::uint32_t line) {
  const CallSite site(line != 0 ? file : table_.file, line != 0 ? line : table_.line);
  if (has_interrupted_foreign_code()) return;
  borrower_->patience -= std::min(borrower_->patience, cost_of_a_turn);
  insist_on([&] {
    const std::lock_guard lock(table_.mutex);
    if (borrower_->patience == 0) lose_patience();
    if (!needs_nothing(action)) perform(action);
    if (table_.entries().empty()) end_borrowing();
  });
}

// Most checks are for reads, and those end once the host has everything. The devices may keep their copies then.
void Loan::lose_patience() {
  if (lambent_watched.reads.count == 0) return table_.release_all(too_many_checks);
  table_.make_ready({1, UINTPTR_MAX}, Use::read, too_many_checks);
  for (const std::shared_ptr<Entry>& entry : table_.entries()) entry->ignore_reads();
  lambent_watched.reads = {};
  borrower_->patience = least_patience;
}

void Loan::perform(const Action& action) {
  using enum host_action;
  if (action.kind == read) return fetch(action.range);
  if (action.kind <= reallocate) return release_for(action);
  action.kind == wait ? table_.finish() : table_.release_all(cause_of(action.kind));
}

// Whole arrays, since the other threads will want the rest.
void Loan::fetch(HostRange range) {
  for (Zones::Zone& zone : unread_.overlapping(range)) {
    if (zone.is_settled) continue;
    table_.make_ready(zone.range, Use::read, "OpenMP's threads read it here; a kernel could do that in place");
    for (const std::shared_ptr<Entry>& entry : table_.entries()) {
      if (!entry->has_data() && entry->overlaps(zone.range))
        entry->is_ready(entry->range, Use::read);  // to let it know
    }
    std::atomic_ref(zone.is_settled).store(true, std::memory_order_release);
  }
}

void Loan::release_for(const Action& action) {
  table_.release_if(
      [&](Entry& entry) { return action.concerns(entry); },
      action.is_access() ? "OpenMP's threads write it here; a kernel could do that in place" : cause_of(action.kind));
  for (Zones::Zone& zone : all_.overlapping(action.range)) {
    const auto is_in_zone = [&](const std::shared_ptr<Entry>& entry) { return entry->range.overlaps(zone.range); };
    if (std::ranges::none_of(table_.entries(), is_in_zone))
      std::atomic_ref(zone.is_settled).store(true, std::memory_order_release);
  }
}

}  // namespace lambent::detail
