// How wide to make a function's vector code, and whether that would beat its scalar code at all.
#pragma once

#include "backends/cpu/vector/divergence.hpp"
#include "backends/cpu/vector/vector_unit.hpp"
#include "backends/report.hpp"

namespace lambent::compiler::cpu {

struct Plan {
  Width width;
  // False for a function so long that masks cost it little, and a second copy would cost much.
  bool has_unmasked_copy = true;
  std::optional<Remark> why_not;
  Report slow_spots;
  std::optional<double> cycles;  // for each item, the faster way, if both were weighed
};

// `longest_row` is 0 when it is not known.
Plan plan_vectors(const Divergence& shapes, VectorUnit unit, std::uint64_t private_bytes, std::uint64_t longest_row);

}  // namespace lambent::compiler::cpu
