#pragma once

#include <lambent/parallel_for.hpp>

#include <vector>
