// Lambent on several processes, through the system's MPI. A program that includes this must link to that too.
#pragma once

// clang-format off
#include <lambent/detail/hide_macros.inc>
// clang-format on

#include <lambent/lambent.hpp>
#include <lambent/mpi/array.hpp>
#include <lambent/mpi/reduce.hpp>
#include <lambent/mpi/world.hpp>

// clang-format off
#include <lambent/detail/restore_macros.inc>
// clang-format on
