#include "backends/cpu/vector/obstacles.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;
using namespace PatternMatch;

// A compare-exchange that tries again with the value that it found, and only until it succeeds, waits for no one.
bool is_lock_free_retry(const AtomicCmpXchgInst& exchange, const Loop& loop) {
  const auto* expected = dyn_cast<PHINode>(exchange.getCompareOperand());
  const BasicBlock* exiting = loop.getExitingBlock();
  if (!expected || expected->getParent() != loop.getHeader() || !exiting) return false;
  const auto* branch = cast<BranchInst>(exiting->getTerminator());
  return match(expected->getIncomingValueForBlock(loop.getLoopLatch()), m_ExtractValue<0>(m_Specific(&exchange))) &&
         match(branch->getCondition(), m_ExtractValue<1>(m_Specific(&exchange))) &&
         !loop.contains(branch->getSuccessor(0));
}

// A lane that waits for a lock would hold up the lane that has it.
bool may_wait_for_others(const Instruction& instruction, const LoopInfo& loops) {
  const Loop* loop = loops.getLoopFor(instruction.getParent());
  if (!loop || instruction.use_empty() || !(instruction.isAtomic() || instruction.isVolatile())) return false;
  const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
  return !exchange || loop->getParentLoop() || !is_lock_free_retry(*exchange, *loop);
}

bool has_vector_type(const Instruction& instruction) {
  auto is_aggregate = [](const Value* value) { return value->getType()->isAggregateType(); };
  if (isa<ExtractValueInst>(instruction)) return !is_aggregate(&instruction);
  return none_of(instruction.operands(), is_aggregate) &&
         (!is_aggregate(&instruction) || isa<AtomicCmpXchgInst, WithOverflowInst>(instruction));
}

}  // namespace

std::optional<Remark> find_obstacle(const Divergence& shapes) {
  for (const Instruction& instruction : instructions(shapes.function())) {
    if (may_wait_for_others(instruction, shapes.schedule().loops()))
      return Remark("this loop reads an atomic or volatile value, so one item may be waiting for another",
                    &instruction);
    if (!shapes(&instruction).is_uniform() && !has_vector_type(instruction))
      return Remark("this handles a structure as one value", &instruction);
  }
  return std::nullopt;
}

}  // namespace lambent::compiler::cpu
