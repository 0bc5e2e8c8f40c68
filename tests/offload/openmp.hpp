#pragma once

#include "offloaded.hpp"

#include <omp.h>

class OpenMp : public Offloaded {
 protected:
  OpenMp() { omp_set_num_threads(threads); }

  static constexpr int threads = 3;
  const int n = is_simulated ? 1500 : 40'000;
  std::vector<int> out = std::vector<int>(n, -1);
  const std::vector<int> in = counting(n);
};
