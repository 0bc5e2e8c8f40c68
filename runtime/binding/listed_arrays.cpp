#include "binding/listed_arrays.hpp"

#include "residency/actions.hpp"
#include "support/failure.hpp"

#include <boost/container/small_vector.hpp>

#include <optional>

namespace lambent::detail {
namespace {

auto list_arrays(const array_finder& how, const void* container) {
  constexpr std::size_t usual_count = 8;
  boost::container::small_vector<listed_array, usual_count> arrays(usual_count);
  before_calling(reinterpret_cast<const void*>(how.list));
  for (std::size_t room = 0; room < arrays.size();) {
    room = arrays.size();
    std::uint64_t count = 0;
    CallSite::run_outside([&] { count = how.list(container, arrays.data(), room); });
    arrays.resize(count);
  }
  return arrays;
}

}  // namespace

HostRange find_listed_array(const array_finder& how, const std::byte* pointer_place, const char* name, bool uses) {
  const auto pointer = load<std::uintptr_t>(pointer_place);
  if (pointer == 0) return {};
  const bool points_inside = how.points_inside != 0;
  // One array's end may be the next one's start, so every array that holds the pointer counts.
  std::optional<HostRange> found;
  for (const auto& [first, bytes] : list_arrays(how, pointer_place - how.pointer_offset)) {
    const HostRange array = range_at(first, bytes);
    if (pointer < array.begin || pointer > (points_inside ? array.end : array.begin)) continue;
    found = found ? HostRange{std::min(found->begin, array.begin), std::max(found->end, array.end)} : array;
  }
  if (found || !uses) return found.value_or(HostRange{pointer, pointer});
  fail<usage_error>("a pointer in {} {} that its lambent::array_traits lists; list its array in elements(){}", name,
                    points_inside ? "is in no array" : "is at the start of no array",
                    points_inside ? "" : ", or add `static constexpr bool points_inside = true`");
}

}  // namespace lambent::detail
