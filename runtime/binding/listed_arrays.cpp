#include "binding/listed_arrays.hpp"

#include "support/failure.hpp"

#include <optional>

namespace lambent::detail {
namespace {

struct ListedSearch {
  std::uintptr_t pointer;
  bool points_inside;
  std::optional<HostRange> found;
};

// One array's end may be the next one's start, so every array that holds the pointer counts.
void consider_listed(void* state, const void* first, std::uint64_t bytes) {
  auto& search = *static_cast<ListedSearch*>(state);
  const auto begin = reinterpret_cast<std::uintptr_t>(first);
  if (search.pointer < begin || search.pointer > begin + (search.points_inside ? bytes : 0)) return;
  const HostRange before = search.found.value_or(HostRange{begin, begin});
  search.found = {std::min(before.begin, begin), std::max(before.end, begin + bytes)};
}

}  // namespace

HostRange find_listed_array(const array_finder& how, const std::byte* pointer_place, const char* name, bool uses) {
  ListedSearch search{load<std::uintptr_t>(pointer_place), how.points_inside != 0, std::nullopt};
  if (search.pointer == 0) return {};
  how.list(pointer_place - how.pointer_offset, consider_listed, &search);
  if (search.found || !uses) return search.found.value_or(HostRange{search.pointer, search.pointer});
  fail<usage_error>("a pointer in {} {} that its lambent::array_traits lists; list its array in elements(){}", name,
                    search.points_inside ? "is in no array" : "is at the start of no array",
                    search.points_inside ? "" : ", or add `static constexpr bool points_inside = true`");
}

}  // namespace lambent::detail
