#include "backends/gpu/struct_arrays.hpp"

#include "analysis/item_memory.hpp"
#include "analysis/running_ahead.hpp"
#include "backends/gpu/equal_loads.hpp"
#include "backends/gpu/tile_builder.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/MapVector.h>

namespace lambent::compiler::gpu {
namespace {

using namespace llvm;

constexpr unsigned fewest_used_words = 3;

// Whether another thread can tell, beforehand, that an item will make the access.
bool is_foreseeable(Instruction& access, const Kernel& kernel) {
  return all_of(inverse_depth_first(access.getParent()), [&](BasicBlock* block) {
    return std::all_of(
        block->begin(), block == access.getParent() ? access.getIterator() : block->end(), [&](Instruction& earlier) {
          return !has_effect(earlier) && (!earlier.mayReadFromMemory() || reads_constant_array(earlier, kernel));
        });
  });
}

std::optional<StructArray> examine(ArrayRef<const SharedAccess*> accesses, const Kernel& kernel) {
  const SharedAccess& first = *accesses.front();
  if (!first.array->hasNoAliasAttr() || !all_of(accesses, [&](const SharedAccess* each) {
        return each->is_plain && each->type && each->address && each->address->differs_only_by_offset(*first.address);
      }))
    return std::nullopt;
  auto is_in_words = [](const SharedAccess* each, unsigned bytes) {
    return Table::can_hold(*each->type) && *each->size % bytes == 0 &&
           getLoadStoreAlignment(&each->instruction()) >= bytes;
  };
  std::int64_t stride = first.address->stride, begin = INT64_MAX;
  for (const SharedAccess* each : accesses)
    if (is_in_words(each, 4)) begin = std::min(begin, each->address->offset);
  if (begin == INT64_MAX) return std::nullopt;
  StructArray array{&first.instruction(), first.address->offset - begin};
  if (stride % 8 == 0 && all_of(accesses, [&](const SharedAccess* each) { return is_in_words(each, 8); }))
    array.word_bytes = 8;
  if (stride <= 0 || stride % array.word_bytes != 0 || stride / array.word_bytes > StructArray::most_words)
    return std::nullopt;
  array.words = stride / array.word_bytes;

  array.is_always_used = first.is_unconditional;

  std::uint64_t direct = 0;
  for (const SharedAccess* each : accesses) {
    std::int64_t offset = each->address->offset - begin;
    bool is_staged = is_in_words(each, array.word_bytes);
    // One that lies before the first word is at the end of the item before.
    if (!is_staged && offset < 0) offset += stride;
    // The words must end before the next item's first access.
    if (offset < 0 || offset + *each->size > stride + (is_staged ? std::min<std::int64_t>(array.first_offset, 0) : 0))
      return std::nullopt;
    unsigned word = offset / array.word_bytes, words = divideCeil(offset + *each->size, array.word_bytes) - word;
    (!is_staged ? direct : each->writes ? array.written : array.read) |= bits_of(word, words);
    array.has_small_members |= !is_staged;
    if (!is_staged) continue;
    array.members.push_back({&each->instruction(), word, words});
    array.always_writes &= !each->writes || each->is_unconditional;
  }
  unsigned used = popcount(array.read | array.written);
  if (used < fewest_used_words || 4 * used < array.words || (direct & (array.read | array.written)) != 0 ||
      (!first.is_unconditional && !is_foreseeable(first.instruction(), kernel)))
    return std::nullopt;
  return array;
}

}  // namespace

SmallVector<StructArray> find_struct_arrays(const Kernel& kernel) {
  ItemMemory memory(kernel);
  MapVector<const Argument*, SmallVector<const SharedAccess*>> by_array;
  for (const SharedAccess& access : memory.accesses()) {
    if (!access.array) return {};
    by_array[access.array].push_back(&access);
  }
  SmallVector<StructArray> arrays;
  for (const auto& accesses : make_second_range(by_array))
    if (std::optional<StructArray> array = accesses.front()->address ? examine(accesses, kernel) : std::nullopt)
      arrays.push_back(*array);
  return arrays;
}

}  // namespace lambent::compiler::gpu
