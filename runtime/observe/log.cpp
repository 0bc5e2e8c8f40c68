#include "observe/log.hpp"

#include "support/environment.hpp"

#include <bitset>
#include <cstdio>
#include <iterator>
#include <string>

namespace lambent::detail {

bool logs(Topic topic) {
  static constexpr std::string_view names[] = {"code", "copies", "launches", "profile"};
  static const auto wanted = [] {
    std::bitset<std::size(names)> topics;
    for (const std::string& word : environment_words("LAMBENT_LOG")) topics.set(choose("LAMBENT_LOG", word, names));
    return topics;
  }();
  return wanted[static_cast<std::size_t>(topic)];
}

void print_message(std::string_view message) {
  // One write, so that threads do not mix their lines.
  std::fputs(fmt::format("lambent: {}\n", message).c_str(), stderr);
}

}  // namespace lambent::detail
