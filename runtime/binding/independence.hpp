// For a loop whose iterations the program has not declared independent, or not on some arrays: the proof that they are.
#pragma once

#include "binding/arguments.hpp"
#include "common/access_model.hpp"

namespace lambent::detail {

// These throw usage_error unless no item can write what another uses, in an array that belongs to a thread or, with
// `of_all_arrays`, in any.
void prove_independence(const AccessModel* model, std::span<const BoundArray> arrays, bool of_all_arrays);
// The same for what the patterns take for granted: that different containers in elements have different memory.
void prove_containers_apart(const Arguments& arguments);

}  // namespace lambent::detail
