// Chooses a kernel's parameters, and says how to rebuild its host objects from them.
#pragma once

#include "captures/usage.hpp"
#include "ir/kernel_forms.hpp"

namespace lambent::compiler {

// One store into an object's private copy.
struct PrivateCopyEntry {
  std::int64_t offset = 0;
  // The address of this region, if any, plus the value parameter, if any. With neither, a 64-bit zero.
  std::optional<RegionId> target;
  std::optional<unsigned> value;
};

struct RegionPlan {
  std::optional<unsigned> array;         // the parameter with its elements or its device copy
  std::optional<unsigned> nested;        // or its number among the nested arrays
  std::optional<unsigned> is_set;        // the value parameter that says whether the pointer to it is not null
  std::optional<unsigned> local_offset;  // for a local array, the value parameter that places it
  std::optional<unsigned> size;          // for checks, the value parameter with its bytes, or with a span's count
  std::vector<PrivateCopyEntry> private_copy;
};

struct ParameterPlan {
  Interface interface;
  std::vector<llvm::Type*> value_types;
  std::vector<RegionPlan> regions;
  std::optional<unsigned> arena;
};

// `launch` has all of the interface but its parameters.
ParameterPlan plan_parameters(const PointsTo& points_to, const Usage& usage, const Interface& launch,
                              llvm::LLVMContext& context);

// Removes the parameters that optimisation left unused, so that a launch neither reads nor moves them.
// The dry run and the parts of a product keep the same.
void prune_parameters(KernelForms& forms);

// Moves the body of the kernel's item into a new function with these parameter types, which becomes the item. Returns
// the old function, whose arguments the body still uses; the caller replaces them and erases it.
llvm::Function* change_signature(Kernel& kernel, llvm::ArrayRef<llvm::Type*> parameters);

}  // namespace lambent::compiler
