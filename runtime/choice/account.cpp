#include "choice/account.hpp"

#include "choice/work.hpp"

namespace lambent::detail {
namespace {

// Each thread has its own, so that no other's timing changes its choices.
float& last_gain_of(std::uint64_t identity) {
  constexpr std::size_t count = 16;
  static constinit thread_local struct {
    std::uint64_t identities[count];
    float gains[count];
    std::size_t next;
  } recent{};
  std::size_t place = std::ranges::find(recent.identities, identity) - recent.identities;
  if (place == count) {
    place = recent.next++ % count;
    recent.identities[place] = identity;
    recent.gains[place] = 0;
  }
  return recent.gains[place];
}

}  // namespace

Account::Account(Table& table, HostRange range, std::uint64_t identity, std::uint64_t site)
    : Entry(range, "", Kind::account),
      expected_seconds(last_gain_of(identity)),
      is_scratch(table.scratch_sites.contains(site)),
      table_(table),
      identity_(identity),
      site_(site) {}

double Account::expected_seconds_for(std::uint64_t identity) { return last_gain_of(identity); }

void Account::hand_back(const char*) { table_.scratch_sites.erase(site_); }

Entry::Remains Account::forget(HostRange freed) {
  if (!freed.contains(range) || has_been_fetched_) return Remains::unknown;
  table_.scratch_sites.insert(site_);
  return Remains::nothing;
}

Account* Account::find(const OwnTable& table, HostRange range) {
  if (!table) return nullptr;
  return static_cast<Account*>(table->find(range, [](Entry& entry) { return from(entry) != nullptr; }));
}

void Account::add(double gain, bool runs_on_cpu, bool writes) {
  if (runs_on_cpu) lost_seconds = std::max(lost_seconds + gain, 0.0);
  gained_seconds_ += gain;
  last_gain_of(identity_) = static_cast<float>(gained_seconds_);
  is_written_ = writes || (is_written_ && fetched_bytes_ < double(range.size()));
  fetched_bytes_ = outdated_bytes_ = 0;
  visits = 0;
  idle_launches = 0;
}

double Account::seconds_of_host_uses() const {
  const auto whole = double(range.size());
  return seconds_to_copy(std::min(fetched_bytes_, whole)) + seconds_to_copy(std::min(outdated_bytes_, whole));
}

bool Account::is_ready(HostRange some, Use use) {
  const auto bytes = double(some.intersection(range).size());
  if (is_written_ && use != Use::overwrite) fetched_bytes_ += bytes;
  has_been_fetched_ |= 2 * fetched_bytes_ > double(range.size());
  if (use != Use::read) outdated_bytes_ += bytes;
  return true;
}

}  // namespace lambent::detail
