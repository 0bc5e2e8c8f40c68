#include "support/forks.hpp"

#include "support/failure.hpp"

#include <pthread.h>

namespace lambent::detail {

ProcessMark::ProcessMark() {
  [[maybe_unused]] static const int counting = pthread_atfork(nullptr, nullptr, [] { ++all_forks_; });
}

void ProcessMark::fail_inherited(const char* what) {
  fail<device_error>(
      "{} was started before fork(), and does not work in the child; fork before Lambent's first use, or use the "
      "device "
      "cpu there with data that is on the host",
      what);
}

}  // namespace lambent::detail
