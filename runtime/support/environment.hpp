// Reads typed settings. Case and spaces do not matter, and a misspelt value is a usage_error that gives the choices.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lambent::detail {

// In lower case, split at commas and spaces. Spaces around a colon do not split.
std::vector<std::string> split_words(std::string_view text);

// Empty if the variable is unset or blank.
std::vector<std::string> environment_words(const char* variable);
std::optional<std::string> environment_word(const char* variable);

std::optional<int> parse_count(std::string_view digits);

// The position of `word` among the choices.
std::size_t choose(const char* variable, std::string_view word, std::span<const std::string_view> choices);

// Of a faster form of the code, which does not pay at all sizes.
enum class RewriteUse { never, where_it_pays, always };
RewriteUse use_of_rewrite(const char* variable);

}  // namespace lambent::detail
