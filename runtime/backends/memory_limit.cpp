#include "backends/memory_limit.hpp"

#include "support/environment.hpp"
#include "support/failure.hpp"

#include <algorithm>
#include <clocale>
#include <cmath>
#include <cstdlib>

namespace lambent::detail {
namespace {

constexpr double smallest_limit = 4096;

// Of a word such as "512m" or "1.5,gib", in which a comma stands for the space.
std::optional<double> parse_bytes(const std::string& word) {
  static auto* const with_points = newlocale(LC_ALL_MASK, "C", nullptr);  // libc++ 19's from_chars takes no double
  char* stop = nullptr;
  const double number = strtod_l(word.c_str(), &stop, with_points);
  std::string_view unit(stop);
  if (unit.starts_with(',')) unit.remove_prefix(1);
  if (!std::isfinite(number)) return std::nullopt;
  if (unit.empty() || unit == "b") return number;
  const std::size_t power = std::string_view("kmgt").find(unit.front());
  unit.remove_prefix(1);
  if (power == std::string_view::npos || !(unit.empty() || unit == "b" || unit == "ib")) return std::nullopt;
  return std::ldexp(number, 10 * static_cast<int>(power + 1));
}

}  // namespace

std::optional<std::size_t> memory_limit() {
  constexpr const char* variable = "LAMBENT_MEMORY_LIMIT";
  const std::optional<std::string> word = environment_word(variable);
  if (!word) return std::nullopt;
  const std::optional<double> bytes = parse_bytes(*word);
  if (!bytes || *bytes < smallest_limit) {
    fail<usage_error>("{} is '{}'; it must be a size of 4K or more, such as 512M or 1.5G", variable,
                      std::getenv(variable));
  }
  return static_cast<std::size_t>(std::min(*bytes, 0x1p62));
}

device_info within_memory_limit(device_info info) {
  if (const std::optional<std::size_t> limit = memory_limit()) {
    info.global_memory_bytes = std::min(info.global_memory_bytes, *limit);
    info.max_allocation_bytes = std::min(info.max_allocation_bytes, *limit);
  }
  return info;
}

}  // namespace lambent::detail
