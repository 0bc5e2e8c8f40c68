#include "backends/cpu/long_functions.hpp"

#include "backends/cpu/vector/schedule.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

constexpr std::size_t most_regions = 32;
constexpr std::size_t most_blocks = 300;
// In instructions.
constexpr std::size_t longest_function = 8000;
constexpr std::size_t shortest_stretch = 600;
constexpr std::size_t longest_stretch = 2500;

void cut_long_blocks(Function& function) {
  for (BasicBlock& block : drop_begin(function)) {
    auto start = block.getFirstNonPHIIt();
    if (hasNItemsOrMore(make_range(start, block.end()), longest_stretch))
      block.splitBasicBlock(std::next(start, shortest_stretch));
  }
}

// The first blocks of `rest`, such that only the very first is entered from elsewhere and no loop is cut. Empty if
// there is no such stretch of a fitting length.
ArrayRef<BasicBlock*> leading_stretch(ArrayRef<BasicBlock*> rest, const LoopInfo& loops) {
  const Loop* around = loops.getLoopFor(rest.front());
  SmallPtrSet<BasicBlock*, 32> inside, awaited;
  std::size_t length = 0;
  for (BasicBlock* block : rest) {
    length += block->size();
    if (length > longest_stretch || succ_empty(block) || (around && !around->contains(block))) break;
    inside.insert(block);
    awaited.erase(block);
    for (BasicBlock* before : predecessors(block))
      if (block != rest.front() && !inside.contains(before)) awaited.insert(before);
    if (length >= shortest_stretch && awaited.empty()) return rest.take_front(inside.size());
  }
  return {};
}

std::vector<SmallVector<BasicBlock*>> find_stretches(Function& function) {
  const Schedule schedule(function);
  std::vector<SmallVector<BasicBlock*>> stretches;
  for (ArrayRef rest = ArrayRef(schedule.order()).drop_front(); !rest.empty();) {
    ArrayRef<BasicBlock*> stretch = leading_stretch(rest, schedule.loops());
    if (!stretch.empty()) stretches.emplace_back(stretch);
    rest = rest.drop_front(std::max<std::size_t>(stretch.size(), 1));
  }
  return stretches;
}

}  // namespace

SmallVector<Function*> split_off_regions(Function& function, ArrayRef<RegionCode> regions, PassRunner& passes) {
  if (regions.size() <= most_regions) return {};
  passes.run(function, "sroa<preserve-cfg>");  // or what a group has once would stay in memory throughout the loops
  std::vector<SmallVector<BasicBlock*>> blocks;
  for (auto [start, end] : regions) {
    df_iterator_default_set<BasicBlock*> seen;
    seen.insert(end->getParent()->splitBasicBlock(end));
    copy(depth_first_ext(start, seen), std::back_inserter(blocks.emplace_back()));
  }
  const CodeExtractorAnalysisCache cache(function);
  SmallVector<Function*> parts;
  for (ArrayRef<BasicBlock*> region : blocks)
    if (Function* part = CodeExtractor(region).extractCodeRegion(cache))
      parts.emplace_back(part)->addFnAttr(Attribute::NoInline);
  return parts;
}

void split_if_long(Function& function) {
  if (function.getInstructionCount() <= longest_function && function.size() <= most_blocks) return;
  cut_long_blocks(function);
  const CodeExtractorAnalysisCache cache(function);
  for (ArrayRef<BasicBlock*> blocks : find_stretches(function))
    if (Function* part = CodeExtractor(blocks).extractCodeRegion(cache)) part->addFnAttr(Attribute::NoInline);
}

}  // namespace lambent::compiler::cpu
