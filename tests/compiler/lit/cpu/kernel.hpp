// Each file's kernels are checked in their AVX-512 form, in order.
#pragma once

#include <lambent/lambent.hpp>

#include <algorithm>
#include <cmath>
#include <span>

namespace lm = lambent;

using Out = std::span<float>;
using In = std::span<const float>;
using Indices = std::span<const int>;
