#pragma once

#include "extract/extractor.hpp"
#include "ir/diagnostics.hpp"

namespace lambent::compiler {

// Reports every live instruction that no device can run: the heap, I/O, calls that could not be inlined, assembly,
// `catch`, and types such as long double. What passes here, every back end can translate.
void validate_code(llvm::Function& entry, Extractor& extractor, Diagnostics& diagnostics);

}  // namespace lambent::compiler
