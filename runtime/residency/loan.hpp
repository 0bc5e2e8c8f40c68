// A thread's table, while a team of OpenMP threads runs in its place. Each of them answers to it, so only the arrays
// that they use come back to the host. The compiler has seen that their code has checks, and cannot launch.
#pragma once

#include "residency/action.hpp"
#include "residency/table.hpp"

namespace lambent::detail {

class Loan {
 public:
  // Takes the thread's table from it, and the end gives that back.
  Loan();
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan();

  // By each thread of the team, the lender too.
  void borrow();
  static void end_borrowing();
  static bool is_borrowed() { return borrower_ != nullptr; }
  static HostRange before_host_action(const Action& action, const char* file, std::uint32_t line) noexcept;

 private:
  // The ranges of some entries, which threads search with no lock. They are in order, and apart.
  class Zones {
   public:
    struct Zone {
      HostRange range;
      bool is_settled = false;  // atomic
    };

    void add(HostRange range) { zones_.push_back({range}); }
    void close() { merge_overlapping(zones_); }
    std::span<Zone> overlapping(HostRange range) { return detail::overlapping(zones_, range); }
    // The most around the range that has only settled zones. Empty if the range itself has another.
    HostRange settled_around(HostRange range);

   private:
    std::vector<Zone> zones_;
  };

  struct Borrower {
    Loan& loan;
    std::size_t patience;
    IdleGaps idle_reads = {}, idle_writes = {};
  };

  bool needs_nothing(const Action& action);
  HostRange settled_around(const Action& action);
  void carry_out(const Action& action, const char* file, std::uint32_t line);
  void lose_patience();
  void perform(const Action& action);
  void fetch(HostRange range);
  void release_for(const Action& action);

  static inline constinit thread_local Borrower* borrower_ = nullptr;

  Table& table_;
  const watch_state watched_ = lambent_watched;
  const std::size_t patience_;  // for each thread, since they check at the same time
  std::atomic<std::size_t> least_patience_left_;
  Zones unread_, all_;  // those that the host may not yet read, and write
};

}  // namespace lambent::detail
