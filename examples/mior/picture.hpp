// Draws one world.
#pragma once

#include "model.hpp"

#include <string>

namespace mior {

// Deposits are brown discs and colonies green ones, with areas in proportion to their carbon. Lines show the links.
void draw_world(const std::string& png_path, const Rules& rules, std::span<const Colony> colonies,
                std::span<const Deposit> deposits);

}  // namespace mior
