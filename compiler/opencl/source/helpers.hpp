#pragma once

#include "opencl/source/c_types.hpp"
#include "opencl/source/names.hpp"

namespace lambent::compiler::opencl {

// The functions through which punned accesses go, each defined when it is first needed. They reach memory as a vector
// of bytes, which may alias any type and is still one instruction.
class Helpers {
 public:
  explicit Helpers(Names& names) : names_(names) {}

  // Returns the function's name. It takes `pointer`, and for a store the value.
  std::string access(const CType& pointer, bool stores, bool is_volatile);

  const std::string& definitions() const { return definitions_; }

 private:
  Names& names_;
  llvm::StringMap<std::string> defined_;
  std::string definitions_;
};

}  // namespace lambent::compiler::opencl
