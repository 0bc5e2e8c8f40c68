// For `lambent devices`.
#pragma once

#include <lambent/detail/linkage.hpp>

#include <string>
#include <vector>

namespace lambent::detail {

// Why a back end, or one of its devices, is absent.
struct backend_note {
  std::string backend;
  std::string reason;
  std::string fix;
};

LAMBENT_API std::vector<backend_note> backend_notes();

}  // namespace lambent::detail
