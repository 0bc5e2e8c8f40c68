#include "validate/limits.hpp"

#include "ir/local_memory.hpp"

namespace lambent::compiler {
namespace {

using namespace llvm;

constexpr std::uint64_t cuda_private_bytes = std::uint64_t(512) * 1024;

}  // namespace

void measure_memory(KernelForms& forms) {
  Kernel& kernel = forms.general;
  kernel.interface.private_bytes += private_bytes_of(*kernel.item);
  if (!kernel.interface.groups) return;
  std::uint64_t& bytes = kernel.interface.groups->local_bytes;
  bytes = lay_out_locals(*kernel.module);
  for (KernelForms::Guarded& form : forms.faster) bytes = std::max(bytes, lay_out_locals(*form.kernel.module));
}

void check_limits(const Kernel& kernel, Diagnostics& diagnostics) {
  if (kernel.interface.parameter_bytes() > cuda_parameter_bytes)
    diagnostics.report("reaches " + Twine(kernel.interface.arrays.size()) +
                           " separate arrays and objects, and a launch can pass " + Twine(most_arrays) + " at most",
                       advice_for_many_arrays);
  std::uint64_t private_bytes = kernel.interface.private_bytes;
  if (private_bytes > cuda_private_bytes)
    diagnostics.report(
        "has " + Twine(private_bytes / 1024) + " KiB of local variables in each item, and the limit is " +
            Twine(cuda_private_bytes / 1024),
        "capture large objects by reference, and give each item its own part of a shared array for scratch");
}

}  // namespace lambent::compiler
