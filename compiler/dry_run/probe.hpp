// A dry run whose inputs are on a GPU had better run there than fetch them. A *probe* is the dry run as a kernel of its
// own, whose shared updates widen the bounds that the launch knows already. See detail::dry_run_plan.
#pragma once

#include "ir/kernel.hpp"

namespace lambent::compiler {

// From a dry run that still has its reach markers, and the interface of its kernel. It is not yet optimised. Empty if
// the dry run reads nothing, or does what only the host's can.
std::optional<Kernel> make_probe(const Kernel& dry_run, const Interface& interface);

}  // namespace lambent::compiler
