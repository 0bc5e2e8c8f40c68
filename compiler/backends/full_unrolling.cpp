#include "backends/full_unrolling.hpp"

#include "analysis/item_memory.hpp"

#include <llvm/Transforms/Utils/LoopUtils.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

constexpr unsigned max_nesting = 4;

bool indexes_private_array(const Loop& loop) {
  for (BasicBlock* block : loop.blocks())
    for (Instruction& instruction : *block)
      for (const Access& access : accesses_of(instruction))
        if (is_private(access) && !loop.isLoopInvariant(access.pointer->get())) return true;
  return false;
}

}  // namespace

unsigned instruction_count(const Loop& loop) {
  unsigned size = 0;
  for (const BasicBlock* block : loop.blocks()) size += block->size();
  return size;
}

bool request_unroll_counts(Function& function, function_ref<unsigned(const Loop&, ScalarEvolution&)> choose) {
  LoopAnalyses analyses(function);
  bool found = false;
  for (Loop* loop : analyses.loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || hasUnrollTransformation(loop) != TM_Unspecified) continue;
    if (unsigned count = choose(*loop, analyses.evolution); count > 1) {
      addStringMetadataToLoop(loop, "llvm.loop.unroll.count", count);
      found = true;
    }
  }
  return found;
}

void unroll_fully(Function& function, PassRunner& passes, unsigned limit, unsigned limit_for_registers) {
  auto count = [&](const Loop& loop, ScalarEvolution& evolution) -> unsigned {
    std::uint64_t trips = evolution.getSmallConstantTripCount(&loop);
    return trips * instruction_count(loop) <= (indexes_private_array(loop) ? limit_for_registers : limit) ? trips : 0;
  };
  for (unsigned level = 0; level < max_nesting && request_unroll_counts(function, count); ++level)
    passes.run(function, "loop(loop-unroll-full),sroa<modify-cfg>,early-cse,simplifycfg,loop-simplify");
}

}  // namespace lambent::compiler
