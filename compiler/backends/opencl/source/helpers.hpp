#pragma once

#include "backends/opencl/source/c_types.hpp"
#include "backends/opencl/source/names.hpp"

namespace lambent::compiler::opencl {

// Functions that a kernel calls, each defined when it is first needed.
class Helpers {
 public:
  explicit Helpers(Names& names) : names_(names) {}

  // Punned accesses reach memory as a vector of bytes, which may alias any type and is still one instruction. Returns
  // the function's name. It takes `pointer`, and for a store the value.
  std::string access(const CType& pointer, bool stores, bool is_volatile);

  // atomic_add_float or atom_add_double, for global memory.
  void define_addition(bool of_doubles);
  // atomic_pause, which waits very roughly so many nanoseconds.
  void define_pause();
  // Those of detail::uses_sub_groups, for a sub-group of one item, and perhaps sub_group_match.
  void define_sub_groups(bool with_match);

  std::string definitions() const {
    return definitions_ + pause_ + additions_[0] + additions_[1] + sub_groups_ + match_;
  }

 private:
  Names& names_;
  llvm::StringMap<std::string> defined_;
  std::string definitions_;
  std::string pause_;
  std::string additions_[2];
  std::string sub_groups_;
  std::string match_;
};

}  // namespace lambent::compiler::opencl
