#include "support/failure.hpp"

#include <lambent/detail/matrix_operands.hpp>

namespace lambent::detail::matrices {

void check_product(const extent* extents, std::uint64_t most_terms, const product_sides& given,
                   std::source_location where) {
  const CallSite site(where);
  for (int side = 0; side < 3; ++side) {
    if (const auto value = static_cast<std::int64_t>(extents[side].value); value < 0)
      fail<usage_error>("matmul's {} is {}; no side of a matrix can be negative", "mnk"[side], value);
  }
  const auto m = static_cast<std::uint64_t>(extents[0].value), n = static_cast<std::uint64_t>(extents[1].value),
             k = static_cast<std::uint64_t>(extents[2].value);
  if (k > most_terms)
    fail<usage_error>("matmul's k is {}, but a factor takes indices only up to {}; let it take std::int64_t", k,
                      most_terms);
  const auto check = [](const char* name, sides has, sides needs) {
    if (has.rows < needs.rows || has.columns < needs.columns) {
      fail<usage_error>("matmul needs {} x {} elements of its {}, and that buffer has {} x {}", needs.rows,
                        needs.columns, name, has.rows, has.columns);
    }
  };
  check("first factor", given.a, {m, k});
  check("second factor", given.b, {k, n});
  check("result", given.finish, {m, n});
}

}  // namespace lambent::detail::matrices
