// What the algorithms ask of their inputs and outputs.
#pragma once

#include <lambent/detail/linkage.hpp>

#include <cstddef>
#include <cstdint>
#include <source_location>
#include <span>  // the lightest header that declares std::begin and std::size

namespace lambent::detail {

// A buffer, a container, a span, a C array or a random-access view.
template <class T>
concept sequence = requires(T& items, std::int64_t index) {
  std::size(items);
  std::begin(items)[index];
};

template <sequence T>
std::size_t length_of(T& items) {
  return static_cast<std::size_t>(std::size(items));
}

LAMBENT_API void check_output_length(const char* algorithm, std::size_t length, std::size_t needed,
                                     std::source_location where);

}  // namespace lambent::detail
