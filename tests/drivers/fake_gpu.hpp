// A library that stands in for libcuda.so.1 and libOpenCL.so.1. Its device runs each kernel's CPU code, does all work
// as late as the specifications allow, aborts on misuse, and fails where a test asks it to.
#pragma once

#include <cstddef>
#include <map>
#include <string>

namespace fake {

struct Settings {
  std::size_t memory_bytes = std::size_t{1} << 30;
  std::size_t bytes_for_a_launch = 0;  // that must be free
  int compute_units = 2;
  bool has_double = true;
  bool is_too_old = false;  // for the PTX
  int builds_to_fail = 0;   // of OpenCL programs, without a reason

  long failing_call = -1;      // counted from 0
  bool keeps_failing = false;  // from then on
  bool fails_for_lack_of_memory = false;
};

struct State {
  long calls = 0;
  std::string failed_function;
  std::map<std::string, long> live_objects;  // by kind
};

// Not to be changed while another thread calls the driver.
Settings& settings();
State state();

}  // namespace fake
