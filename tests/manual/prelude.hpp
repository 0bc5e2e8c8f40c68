// What the manual's samples take for granted.
#pragma once

#include <lambent/lambent.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <random>
#include <ranges>
#include <stop_token>
#include <vector>

namespace lm = lambent;

// The samples check their results in any kind of build.
#undef NDEBUG
#include <cassert>
