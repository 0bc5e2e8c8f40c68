// Lambent on several processes, through the system's MPI. A program that includes this must link to that too.
#pragma once

#include <lambent/lambent.hpp>
#include <lambent/mpi/array.hpp>
#include <lambent/mpi/reduce.hpp>
#include <lambent/mpi/world.hpp>
