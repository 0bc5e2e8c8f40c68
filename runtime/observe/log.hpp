// The messages that LAMBENT_LOG asks for. They go to standard error.
#pragma once

#include <fmt/format.h>

#include <string_view>
#include <utility>

namespace lambent::detail {

enum class Topic { code, copies, launches, profile };

bool logs(Topic topic);
void print_message(std::string_view message);

template <class... Arguments>
void log(Topic topic, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  if (logs(topic)) print_message(fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace lambent::detail
