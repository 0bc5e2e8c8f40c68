#pragma once

#include "extract/extractor.hpp"
#include "ir/diagnostics.hpp"

namespace lambent::compiler {

struct Complaint {
  std::string what;
  std::string advice;
};

// For the symbol of a function that another file could define. Empty if that is no error yet.
using MissingFunction = std::function<std::optional<Complaint>(llvm::StringRef symbol)>;

// Reports every live instruction that no device can run: the heap, I/O, calls that could not be inlined, assembly,
// `catch`, and types such as long double. What passes here, every back end can translate.
void validate_code(llvm::Function& entry, Extractor& extractor, const MissingFunction& missing,
                   Diagnostics& diagnostics);

// Whether it calls such a function.
bool calls_other_files(llvm::Function& entry, Extractor& extractor);

}  // namespace lambent::compiler
