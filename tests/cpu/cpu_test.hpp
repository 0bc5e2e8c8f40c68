#pragma once

#include <lambent/lambent.hpp>

#include <gtest/gtest.h>

namespace lm = lambent;

// Leaves out the other devices' code, which would take most of the time that these tests need to compile.
inline void cpu_only() { lm::detail::lambent_compile_only(lm::detail::for_cpu); }
