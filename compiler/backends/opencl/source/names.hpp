#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace lambent::compiler::opencl {

// Hands out identifiers that are distinct, valid and free in OpenCL C, each as close to its hint as it can be.
class Names {
 public:
  std::string claim(llvm::StringRef hint);

 private:
  llvm::StringMap<unsigned> claims_;
};

// An IR value's name without the marks that the optimiser adds: `sum` for `sum.0.lcssa`, `add` for `add12.i`.
llvm::StringRef plain_name(llvm::StringRef name);

// Calls `visit` with each identifier in a piece of generated source.
void for_each_identifier(llvm::StringRef source, llvm::function_ref<void(llvm::StringRef)> visit);

}  // namespace lambent::compiler::opencl
