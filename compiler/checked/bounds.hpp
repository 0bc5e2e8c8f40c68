#pragma once

#include "captures/array_tags.hpp"
#include "checked/sites.hpp"
#include "ir/access.hpp"

namespace lambent::compiler {

struct CheckedAccess {
  Access access;
  llvm::Value* site;
  llvm::Value* position;  // in the array, in the site's units
};

// Makes the item stop before each access outside its array, and each subscript outside its size. It takes a flattened
// kernel with tags, and leaves it without marks of subscripts. Returns the accesses that other items may see.
std::vector<CheckedAccess> check_bounds(Kernel& kernel, ArrayTags& tags, CheckedSites& sites);

// Removes the checks that a launch can make once for all items, from the arrays' footprints.
void assume_parameters_in_bounds(llvm::Function& item);

}  // namespace lambent::compiler
