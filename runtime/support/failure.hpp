// Throws Lambent's errors, each led by the line of the user's call.
#pragma once

#include <lambent/error.hpp>

#include <fmt/format.h>

#include <source_location>
#include <string>
#include <utility>

namespace lambent::detail {

// While it lives, names the user's call that this thread is serving.
class CallSite {
 public:
  explicit CallSite(std::source_location where) : where_(where), outer_(std::exchange(current_, this)) {}
  CallSite(const CallSite&) = delete;
  CallSite& operator=(const CallSite&) = delete;
  ~CallSite() { current_ = outer_; }

  // For another thread that goes on with the call.
  static std::source_location where() { return current_ != nullptr ? current_->where_ : std::source_location(); }

  // "file:line", or nothing outside a call.
  static std::string place() {
    if (current_ == nullptr || current_->where_.line() == 0) return {};
    return fmt::format("{}:{}", current_->where_.file_name(), current_->where_.line());
  }

  static std::string lead(const std::string& message) {
    const std::string where = place();
    return where.empty() ? message : where + ": " + message;
  }

 private:
  static inline constinit thread_local const CallSite* current_ = nullptr;

  std::source_location where_;
  const CallSite* outer_;
};

template <class Error, class... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error(CallSite::lead(fmt::format(format, std::forward<Arguments>(arguments)...)));
}

// For destructors, which cannot report a driver's failure. The next call to that driver will.
void ignoring_errors(auto&& action) noexcept {
  try {
    action();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace lambent::detail
