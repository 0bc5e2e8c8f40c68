// Turns the residues of a convolution into the limbs of a number.
#pragma once

#include "limbs.hpp"

#include <lambent/lambent.hpp>

namespace bigmul {

// `residues` holds one sequence for each prime, and is overwritten. The number must fit into `limbs`.
void residues_to_limbs(const lambent::buffer<Word>& residues, const lambent::buffer<Word>& limbs);

}  // namespace bigmul
