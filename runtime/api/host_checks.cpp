// Where the checks in the host's code enter the runtime.
#include "residency/actions.hpp"
#include "residency/loan.hpp"
#include "support/failure.hpp"

namespace lambent::detail {

// Within the runtime, this comes from a signal handler or a replaced allocator, and the table may be half changed.
extern "C" LAMBENT_API readable_bytes lambent_host_check(const void* address, std::uint64_t bytes, std::uint32_t what,
                                                         const char* file) noexcept {
  const bool has_table = Table::own() != nullptr;
  if ((!has_table && !Loan::is_borrowed()) || CallSite::is_open()) return {};
  const Action action(static_cast<host_action>(what % (1 << action_bits)), address, bytes);
  const HostRange idle = has_table ? before_host_action(action, file, what >> action_bits)
                                   : Loan::before_host_action(action, file, what >> action_bits);
  return {idle.begin, idle.size()};
}

// These stand around an OpenMP region. The loan is null if there is nothing to lend.
extern "C" LAMBENT_API Loan* lambent_lend_arrays() noexcept {
  if (Table::own() == nullptr || CallSite::is_open()) return nullptr;
  const CallSite site({});
  return new Loan;  // NOLINT(bugprone-unhandled-exception-at-new): the region could not pass one on
}

extern "C" LAMBENT_API void lambent_reclaim_arrays(Loan* loan) noexcept {
  if (loan == nullptr) return;
  const CallSite site({});
  delete loan;
}

// And these around each thread's share of it.
extern "C" LAMBENT_API void lambent_borrow_arrays(Loan* loan) noexcept {
  if (loan != nullptr) loan->borrow();
}

extern "C" LAMBENT_API void lambent_return_arrays() noexcept { Loan::end_borrowing(); }

}  // namespace lambent::detail
