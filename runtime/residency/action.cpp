#include "residency/action.hpp"

#include "observe/log.hpp"

#include <malloc.h>

#include <cerrno>

namespace lambent::detail {

void Action::complete() {
  using enum host_action;
  if (kind == use_string) {
    kind = use_object;
    address = static_cast<const std::string*>(address)->data();
    range = range_at(address, 0);
  }
  if (kind == free || kind == reallocate) range = range_at(address, malloc_usable_size(const_cast<void*>(address)));
}

const char* cause_of(host_action action) {
  using enum host_action;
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
    case meet_team: return "the thread meets the others of its OpenMP team, which may use any array";
    case unwind: return "an exception is thrown";
    case use_stdout:
    case use_file:
    case use_stream: return "the output may go to code that uses any array; print to a terminal or a file";
    default: return "the host may be freeing it";
  }
}

void insist_on(const std::function<void()>& work) noexcept {
  constexpr const char* giving_up =
      "{}\nThe results of earlier launches are lost, so the program ends here. With LAMBENT_RESIDENT=off, the launch "
      "that fails throws an exception.";
  const int saved_errno = errno;
  // A device that has failed for good fails again.
  for (const bool is_last_try : {false, true}) {
    try {
      work();
      break;
    } catch (const std::exception& failure) {
      print_message(fmt::format(fmt::runtime(is_last_try ? giving_up : "warning: {}; trying again"), failure.what()));
      if (is_last_try) std::terminate();
    }
  }
  errno = saved_errno;
}

}  // namespace lambent::detail
