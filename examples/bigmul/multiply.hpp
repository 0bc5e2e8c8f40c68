// Multiplies two numbers that are on the device.
#pragma once

#include "limbs.hpp"
#include "transform.hpp"

namespace bigmul {

// The product has as many limbs as the factors together, and the transform must be at least that long.
lm::buffer<Word> multiply(const Transform& transform, const lm::buffer<Word>& a, const lm::buffer<Word>& b);

}  // namespace bigmul
