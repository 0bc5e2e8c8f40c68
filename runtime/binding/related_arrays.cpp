#include "binding/related_arrays.hpp"

#include "support/arithmetic.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace lambent::detail {
namespace {

// It costs less to make room for a gap than to ask about it.
constexpr std::size_t cheap_gap = std::size_t{256} << 10;

struct ComparedArray {
  HostRange range;
  HostRange with_pointer;  // and all up to where that points
  bool is_whole;           // as a vector's elements are, which are no part of anything larger
  bool is_measured;
};

bool is_mapped(HostRange range) {
  range.begin = round_down<std::uintptr_t>(range.begin, sysconf(_SC_PAGESIZE));
  return msync(range.data(), range.size(), MS_ASYNC) == 0;
}

bool may_be_one_object(const ComparedArray& first, const ComparedArray& next) {
  const HostRange gap{first.with_pointer.end, next.with_pointer.begin};
  if (gap.empty()) return true;
  if (first.is_whole || next.is_whole) return false;
  return gap.size() <= cheap_gap || (first.is_measured && next.is_measured && is_mapped(gap));
}

}  // namespace

std::vector<HostRange> spans_of_related_arrays(const Arguments& arguments) {
  std::vector<ComparedArray> arrays;
  const auto add = [&](const auto& array) {
    const auto& path = *array.path;
    if ((path.access & access_is_compared) == 0 || path.kind == array_kind::buffer || array.range.begin == 0) return;
    arrays.push_back({array.range,
                      {std::min(array.range.begin, array.first), std::max(array.range.end, array.first)},
                      path.kind == array_kind::begin_end,
                      (path.access & access_is_measured) != 0});
  };
  std::ranges::for_each(arguments.arrays, add);
  std::ranges::for_each(arguments.nested, add);
  std::ranges::sort(arrays, {}, [](const ComparedArray& array) { return array.with_pointer.begin; });

  std::vector<HostRange> spans;
  for (ComparedArray joined{}; const ComparedArray& array : arrays) {
    if (!spans.empty() && may_be_one_object(joined, array)) {
      joined = {{std::min(joined.range.begin, array.range.begin), std::max(joined.range.end, array.range.end)},
                {joined.with_pointer.begin, std::max(joined.with_pointer.end, array.with_pointer.end)},
                joined.is_whole || array.is_whole,
                joined.is_measured || array.is_measured};
      spans.back() = joined.range;
    } else {
      joined = array;
      spans.push_back(joined.range);
    }
  }
  return spans;
}

}  // namespace lambent::detail
