// Cuts a kernel down to the notes of what it reaches, and what those need.
#pragma once

#include "captures/array_tags.hpp"
#include "ir/kernel.hpp"
#include "ir/pass_runner.hpp"

namespace lambent::compiler {

// What is left writes only its own variables. Items do not race, so a load then yields what it would in the launch,
// unless the item itself has written there. In that case, or if it needs the result of an atomic or something from its
// group, the item gives up. Notes in `interface` what it reads and assumes.
void keep_only_reaches(Kernel& kernel, ArrayTags& tags, Interface& interface, PassRunner& passes);

}  // namespace lambent::compiler
