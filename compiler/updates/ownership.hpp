// Guesses from the form of a kernel whether each item has a place to itself. Only a launch can prove it.
#pragma once

#include "updates/places.hpp"

namespace lambent::compiler {

// Whether every index either takes part in the address whole, or has only one value where `store` is made.
bool seems_own(const llvm::Instruction& store, llvm::Value& pointer, Places& places);

// Whether a test such as `i == 0` leaves the instruction to one item.
bool is_left_to_one_item(const llvm::Instruction& instruction, Places& places);

}  // namespace lambent::compiler
