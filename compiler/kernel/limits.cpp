#include "kernel/limits.hpp"

#include "kernel/local_memory.hpp"

#include <llvm/IR/Instructions.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

constexpr std::size_t opencl_parameter_bytes = 1024;
constexpr std::size_t cuda_parameter_bytes = 4096;
constexpr std::uint64_t cuda_private_bytes = std::uint64_t(512) * 1024;

// At most. On OpenCL an array takes two words.
std::size_t parameter_bytes(const Interface& interface) {
  constexpr std::size_t words_for_the_launch = 8;
  return 8 * (2 * interface.arrays.size() + interface.values.size() + words_for_the_launch);
}

}  // namespace

bool fits_every_device(const Interface& interface) { return parameter_bytes(interface) <= opencl_parameter_bytes; }

void measure_memory(Kernel& kernel) {
  for (const Instruction& instruction : kernel.item->getEntryBlock())
    if (const auto* slot = dyn_cast<AllocaInst>(&instruction))
      kernel.interface.private_bytes += *slot->getAllocationSize(slot->getDataLayout());
  if (kernel.interface.groups) kernel.interface.groups->local_bytes = lay_out_locals(*kernel.module);
}

void check_limits(const Kernel& kernel, Diagnostics& diagnostics) {
  if (parameter_bytes(kernel.interface) > cuda_parameter_bytes)
    diagnostics.report("reaches " + Twine(kernel.interface.arrays.size()) +
                           " separate arrays and objects, more than a launch can pass",
                       "keep the data in fewer, flat containers");
  std::uint64_t private_bytes = kernel.interface.private_bytes;
  if (private_bytes > cuda_private_bytes)
    diagnostics.report(
        "has " + Twine(private_bytes / 1024) + " KiB of local variables in each item, and the limit is " +
            Twine(cuda_private_bytes / 1024),
        "capture large objects by reference, and give each item its own part of a shared array for scratch");
}

}  // namespace lambent::compiler
