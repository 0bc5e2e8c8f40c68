// Whether the code of a parallel region could tell that it runs on one thread.
#pragma once

#include <llvm/IR/Function.h>

#include <optional>
#include <string>

namespace lambent::compiler {

// Follows all that `region` refers to, but not into the functions that `is_boundary` picks. Returns a reason.
std::optional<std::string> find_thread_use(const llvm::Function& region,
                                           llvm::function_ref<bool(const llvm::Function&)> is_boundary);

// Of the standard library or of Lambent, by its symbol.
bool is_library_function(const llvm::Function& function);

}  // namespace lambent::compiler
