// mior's table, on standard output.
#pragma once

#include "model.hpp"

#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <system_error>

namespace mior {

inline void print_header() { std::puts("seed,links,steps,colonies,deposits,co2"); }

inline void print_rows(std::uint32_t first_seed, std::span<const Outcome> outcomes) {
  for (std::uint32_t seed = first_seed; const auto& [links, steps, colonies, deposits, co2] : outcomes) {
    std::printf("%" PRIu32 ",%d,%d,%d,%d,%d\n", seed++, links, steps, colonies, deposits, co2);
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the table");
  }
}

}  // namespace mior
