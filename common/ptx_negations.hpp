// From sm_90 on, ptxas joins two integer minima or maxima into one instruction, and may lose the negation of an
// operand there, as it does that of a parameter. NVIDIA's OpenCL driver has the same assembler.
#pragma once

#include <string>
#include <string_view>

namespace lambent::detail {

// Passes such negations, and the parameters that ptxas might come to negate, through an instruction that changes
// nothing and that it does not see through. Any other text stays as it is.
std::string hide_negations(std::string_view ptx);

}  // namespace lambent::detail
