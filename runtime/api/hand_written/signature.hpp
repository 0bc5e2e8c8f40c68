// Compares the signature that the user gave a hand-written kernel with its source.
#pragma once

#include "backends/program.hpp"

namespace lambent::detail {

// Throws usage_error if they disagree in count or kind.
// Returns the declaration of each given parameter.
std::vector<DeclaredParameter> match_signature(const std::string& name, const std::vector<PlacedParameter>& given,
                                               const FoundKernel& found);

}  // namespace lambent::detail
