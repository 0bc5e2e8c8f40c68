#include "support/environment.hpp"

#include "support/failure.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace lambent::detail {

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  bool after_comma = true;
  bool after_space = false;
  for (const char letter : text) {
    if (letter == ',') {
      after_comma = true;
    } else if (std::string_view(" \t\r\n").find(letter) != std::string_view::npos) {
      after_space = true;
    } else {
      if (after_comma || (after_space && letter != ':' && !words.back().ends_with(':'))) words.emplace_back();
      // Not std::tolower, which follows the program's locale.
      words.back() += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
      after_comma = after_space = false;
    }
  }
  return words;
}

std::vector<std::string> environment_words(const char* variable) {
  const char* value = std::getenv(variable);
  return split_words(value != nullptr ? value : "");
}

std::optional<std::string> environment_word(const char* variable) {
  const std::vector<std::string> words = environment_words(variable);
  if (words.empty()) return std::nullopt;
  return fmt::format("{}", fmt::join(words, ","));
}

std::optional<int> parse_count(std::string_view digits) {
  int count = 0;
  const auto [stop, problem] = std::from_chars(digits.data(), digits.data() + digits.size(), count);
  if (problem != std::errc{} || stop != digits.data() + digits.size() || count < 0) return std::nullopt;
  return count;
}

std::size_t choose(const char* variable, std::string_view word, std::span<const std::string_view> choices) {
  const auto found = std::find(choices.begin(), choices.end(), word);
  if (found == choices.end()) {
    fail<usage_error>("{} has the unknown value '{}'; the choices are {}", variable, word, fmt::join(choices, ", "));
  }
  return found - choices.begin();
}

RewriteUse use_of_rewrite(const char* variable) {
  constexpr std::string_view choices[] = {"never", "auto", "always"};
  return RewriteUse(choose(variable, environment_word(variable).value_or("auto"), choices));
}

}  // namespace lambent::detail
