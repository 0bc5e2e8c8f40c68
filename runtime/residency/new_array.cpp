#include "residency/new_array.hpp"

#include "residency/host_code.hpp"

namespace lambent::detail {
namespace {

// Then the oldest gives way, so that they leave room in the table.
constexpr std::ptrdiff_t most_new_arrays = 64;

// Its own calls of malloc would be announced, and its callers, which know that memory is new, do not check their
// writes.
bool is_allocator_replaced() {
  const auto is_replaced = []<class... More>(void* (*allocate)(std::size_t, More...)) {
    return has_checks(reinterpret_cast<const void*>(allocate));
  };
  const auto has_replacement = [&]<class... More>() {
    using Allocate = void* (*)(std::size_t, More...);
    return is_replaced(static_cast<Allocate>(::operator new)) || is_replaced(static_cast<Allocate>(::operator new[]));
  };
  return has_replacement.operator()<>() || has_replacement.operator()<std::align_val_t>() ||
         has_replacement.operator()<const std::nothrow_t&>() ||
         has_replacement.operator()<std::align_val_t, const std::nothrow_t&>() ||
         has_checks(reinterpret_cast<const void*>(std::malloc));
}

}  // namespace

void NewArray::note(Table& table, HostRange range) {
  const auto is_for_a_gpu = [](const auto& entry) { return entry->has_data() || entry->is_ahead_of_host(); };
  static const bool may_trust = !is_allocator_replaced();
  if (!may_trust || table.is_full() || std::ranges::none_of(table.entries(), is_for_a_gpu)) return;
  if (std::ranges::count_if(table.entries(), &Entry::is_new_array) == most_new_arrays) {
    const Entry* oldest = std::ranges::find_if(table.entries(), &Entry::is_new_array)->get();
    table.discard_if([&](Entry& entry) { return &entry == oldest; });
  }
  table.add(std::make_shared<NewArray>(range));
}

const NewArray* NewArray::around(HostRange range) {
  return static_cast<const NewArray*>(
      find_own_entry(range, [&](Entry& entry) { return entry.is_new_array() && entry.range.contains(range); }));
}

}  // namespace lambent::detail
