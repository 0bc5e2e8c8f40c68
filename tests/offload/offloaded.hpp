// What the tests of --openmp and --stdpar share.
#pragma once

#include "support/helpers.hpp"

class Offloaded : public OnDevice {
 protected:
  // Since the last call.
  std::uint64_t launches() {
    const std::uint64_t now = lm::default_queue().stats().launches;
    return now - std::exchange(seen_, now);
  }

 private:
  std::uint64_t seen_ = lm::default_queue().stats().launches;
};
