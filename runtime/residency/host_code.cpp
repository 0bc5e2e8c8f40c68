#include "residency/host_code.hpp"

#include "residency/table.hpp"
#include "support/environment.hpp"
#include "support/failure.hpp"

#include <unwind.h>

namespace lambent::detail {
bool keeps_arrays() {
  static constexpr std::string_view choices[] = {"off", "on"};
  static const bool is_on =
      choose("LAMBENT_RESIDENT", environment_word("LAMBENT_RESIDENT").value_or("on"), choices) == 1;
  return is_on;
}

__attribute__((no_sanitize("address", "thread"))) bool has_checks(const void* function) {
  constexpr std::uintptr_t page_bytes = 4096;
  // -fsanitize=function puts a word of its own between the marker and the function.
  constexpr std::uint32_t sanitizer_signature = 0xc105cafe;
  const auto start = reinterpret_cast<std::uintptr_t>(function);
  if (start < page_bytes || start % page_bytes < 2 * sizeof host_code_marker || start % sizeof host_code_marker != 0)
    return false;
  const auto* words = static_cast<const std::uint64_t*>(function);
  return words[static_cast<std::uint32_t>(words[-1]) == sanitizer_signature ? -2 : -1] == host_code_marker;
}

bool returns_to_checks(const void* return_address) {
  const auto address = reinterpret_cast<std::uintptr_t>(return_address);
  Table* table = Table::own();
  std::uintptr_t* known = table != nullptr ? &table->safe_returns[address % table->safe_returns.size()] : nullptr;
  if (known != nullptr && *known == address) return true;
  if (!has_checks(_Unwind_FindEnclosingFunction(const_cast<void*>(return_address)))) return false;
  if (known != nullptr) *known = address;
  return true;
}

bool may_keep_arrays_for(const void* return_address) {
  return keeps_arrays() && return_address != nullptr && returns_to_checks(return_address);
}

const void* outermost_caller(const void* return_address) { return CallSite::is_open() ? nullptr : return_address; }

bool has_interrupted_foreign_code() {
  bool found = false;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* result) {
        int was_interrupted = 0;
        _Unwind_GetIPInfo(frame, &was_interrupted);
        if (was_interrupted != 0 && !has_checks(reinterpret_cast<const void*>(_Unwind_GetRegionStart(frame))))
          *static_cast<bool*>(result) = true;
        return _URC_NO_REASON;
      },
      &found);
  return found;
}

}  // namespace lambent::detail
