// The model as a plain loop on one core: the reference for results and for speed.
#pragma once

#include "model.hpp"

namespace mior {

std::vector<Outcome> simulate_serially(const Batch& batch);

}  // namespace mior
