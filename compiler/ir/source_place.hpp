#pragma once

#include <compare>
#include <string>

namespace lambent::compiler {

struct SourcePlace {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;

  auto operator<=>(const SourcePlace&) const = default;
};

}  // namespace lambent::compiler
