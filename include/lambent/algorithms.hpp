// Parallel algorithms over buffers, host containers and views of them.
#pragma once

#include <lambent/algorithms/by_key.hpp>
#include <lambent/algorithms/copy.hpp>
#include <lambent/algorithms/histogram.hpp>
#include <lambent/algorithms/min_max.hpp>
#include <lambent/algorithms/reduce.hpp>
#include <lambent/algorithms/reduce_into.hpp>
#include <lambent/algorithms/scan.hpp>
#include <lambent/algorithms/sort.hpp>
#include <lambent/transform.hpp>
