// How large a launch or a whole algorithm is, and how long it is expected to take. No clock is read, so the same
// program gets the same answers on every run.
#pragma once

#include "binding/arguments.hpp"

namespace lambent::detail {

struct Operand {
  HostRange range;
  double bytes;  // that the work uses, with those of the containers inside it
  bool is_read;
  bool is_written;
};

struct Work {
  const void* origin;  // the same for the same code
  double items;
  double operations;  // of each, counted as additions of floats
  int passes;         // over its operands, each a launch
  bool is_awaited;    // by the caller, wherever its arrays are
  ScratchVector<Operand> operands;
};

Work work_of(const KernelCall& call, const Arguments& arguments);

// With the operands in place.
double seconds_on_cpu(const Work& work, const device_info& cpu);
double seconds_on_gpu(const Work& work, const device_info& gpu);
// One way. 0 for no bytes.
double seconds_to_copy(double bytes);

}  // namespace lambent::detail
