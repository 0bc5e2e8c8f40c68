// Throws Lambent's errors, each led by the line of the user's call.
#pragma once

#include "support/scope_exit.hpp"

#include <lambent/error.hpp>

#include <fmt/format.h>

#include <cstdint>
#include <source_location>
#include <string>
#include <utility>

namespace lambent::detail {

// While it lives, names the user's call that this thread is serving.
class CallSite {
 public:
  explicit CallSite(std::source_location where) : where_(where) {}
  CallSite(const char* file, std::uint32_t line) : file_(file), line_(line) {}
  CallSite(const CallSite&) = delete;
  CallSite& operator=(const CallSite&) = delete;
  ~CallSite() { current_ = outer_; }

  // Whether this thread is inside the runtime.
  static bool is_open() { return current_ != nullptr; }
  // For a function of the user's that takes no part in the call.
  static void run_outside(auto&& function) {
    const ScopeExit return_inside([inside = std::exchange(current_, nullptr)] { current_ = inside; });
    function();
  }

  // For another thread that goes on with the call.
  static std::source_location where() { return current_ != nullptr ? current_->where_ : std::source_location(); }

  // "file:line", or nothing outside a call.
  static std::string place() {
    if (current_ != nullptr && current_->line_ != 0) return fmt::format("{}:{}", current_->file_, current_->line_);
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
  const char* file_ = nullptr;  // in its place, for a check in the host's code
  std::uint32_t line_ = 0;
  const CallSite* outer_ = std::exchange(current_, this);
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
