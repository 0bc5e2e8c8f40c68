// Ordinary work that launches nothing. host_jobs.cpp is compiled twice: by lambent-c++ and by plain Clang.
#pragma once

#include <cstdint>

struct HostJob {
  const char* name;
  std::uint64_t (*run)();  // returns a checksum
};

extern "C" const HostJob *checked_jobs(), *plain_jobs();  // the last has no name
