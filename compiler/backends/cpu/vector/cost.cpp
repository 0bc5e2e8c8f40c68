#include "backends/cpu/vector/cost.hpp"

#include "backends/cpu/vector/memory.hpp"
#include "backends/cpu/vector/operations.hpp"
#include "backends/cpu/vector/transposition.hpp"
#include "backends/cpu/vector/tuning.hpp"
#include "backends/cpu/vector_math.hpp"

#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/ProfDataUtils.h>

#include <cmath>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

bool is_division(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return instruction.getOpcode() == Instruction::FDiv || (call && call->getIntrinsicID() == Intrinsic::sqrt) ||
         (instruction.isIntDivRem() && !isa<Constant>(instruction.getOperand(1)));
}

double scalar_cost(const Instruction& instruction, bool is_library_call) {
  if (isa<GetElementPtrInst, SExtInst, ZExtInst, TruncInst, BitCastInst, ExtractValueInst, FreezeInst>(instruction))
    return 0;
  if (getAtomicSyncScopeID(&instruction) == SyncScope::SingleThread) return 3 * tuning::scalar_operation;
  if (instruction.isAtomic() && !isa<LoadInst>(instruction)) return tuning::atomic;
  if (is_division(instruction)) return tuning::scalar_division;
  if (is_library_call || (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction)))
    return tuning::scalar_math_call;
  return tuning::scalar_operation;
}

unsigned widest_bits(const Instruction& instruction) {
  unsigned bits = 1;
  auto include = [&](Type* type) {
    if (type->isSingleValueType()) bits = std::max<unsigned>(bits, instruction.getDataLayout().getTypeSizeInBits(type));
  };
  include(instruction.getType());
  for (const Value* operand : instruction.operands())
    if (!operand->getType()->isPointerTy()) include(operand->getType());
  return bits;
}

// One instruction loads a number into the first lane, or into all.
bool is_part_of_load(const Instruction& instruction) {
  using namespace PatternMatch;
  auto in_first_lane = m_InsertElt(m_Poison(), m_Load(m_Value()), m_Zero());
  return match(&instruction, in_first_lane) || match(&instruction, m_Shuffle(in_first_lane, m_Value(), m_ZeroMask()));
}

// That the branch before the block goes there and not the other way, as far as it says.
double odds_of(const BasicBlock& block) {
  const BasicBlock* before = block.getSinglePredecessor();
  SmallVector<std::uint32_t, 2> weights;
  if (!before || !extractBranchWeights(*before->getTerminator(), weights) || weights.size() != 2) return 1;
  unsigned side = before->getTerminator()->getSuccessor(0) == &block ? 0 : 1;
  return double(weights[side]) / std::max(weights[1 - side], 1U);
}

}  // namespace

Cost cost_of(const Instruction& instruction, const Divergence& shapes, VectorUnit unit, unsigned lanes) {
  if (isa<PHINode>(instruction)) return {};
  if (instruction.isTerminator()) {
    if (instruction.getNumSuccessors() < 2) return {};
    if (!shapes.branches_apart(*instruction.getParent()))
      return {lanes * tuning::scalar_operation, tuning::scalar_operation};
    // A loop's branch goes the same way in all iterations but one.
    const Loop* loop = shapes.schedule().loops().getLoopFor(instruction.getParent());
    bool is_exit = loop && loop->isLoopExiting(instruction.getParent());
    bool is_foreseen =
        is_exit || any_of(successors(&instruction), [](const BasicBlock* next) { return is_rare(*next); });
    return {lanes * (is_foreseen ? tuning::scalar_operation : tuning::mispredicted_branch),
            4 * tuning::vector_operation};
  }
  Method method = method_for(instruction, shapes);
  double each = scalar_cost(instruction, method == Method::library_call), scalar = lanes * each;
  unsigned bits = widest_bits(instruction), registers = divideCeil(bits * lanes, unit.bits);
  double one_by_one = lanes * (each + tuning::single_lane);

  switch (method) {
    case Method::prefetch:
    case Method::omitted: return {};
    case Method::transposition:
      return {0, lanes * tuning::transposed_lane * double(steps_in_piece(as_transposition(instruction)->size)),
              "each item runs along a row of its own, so pieces of the rows are transposed"};
    case Method::scalar: return {scalar, each};
    case Method::combined_atomic: return {scalar, 2 * each};
    case Method::library_call: return {scalar, registers * tuning::vector_math_call};
    case Method::division: return {scalar, bits > 64 ? one_by_one : 2 * tuning::vector_division};
    case Method::lane_by_lane:
      return {scalar, one_by_one,
              instruction.isAtomic() ? "this atomic runs one lane at a time" : "this runs one lane at a time"};
    case Method::elementwise:
      if (bits > 64) return {scalar, 2 * one_by_one, "integers wider than 64 bits are handled one lane at a time"};
      if (is_division(instruction)) return {scalar, registers * tuning::vector_division};
      return {scalar, (isa<GetElementPtrInst>(instruction) ? 1 : registers) * tuning::vector_operation};
    case Method::access: break;
  }
  bool is_store = isa<StoreInst>(instruction);
  switch (pattern_of(instruction, shapes)) {
    case AccessPattern::one_address:
    case AccessPattern::contiguous: return {scalar, registers * tuning::vector_operation};
    case AccessPattern::interleaved: {
      const Value* pointer = getLoadStorePointerOperand(&instruction);
      double members = 8.0 * double(shapes(pointer).stride) / std::max(bits, 8U);
      return {
          scalar,
          is_store && !unit.has_mask_registers ? lanes * tuning::stored_lane : members * registers * tuning::shuffle,
          "neighbouring items use one member of neighbouring structs, which takes shuffles"};
    }
    case AccessPattern::lane_by_lane: return {scalar, one_by_one, "this access runs one lane at a time"};
    case AccessPattern::scattered: break;
  }
  if (is_store)
    return {scalar, lanes * tuning::scattered_lane, "neighbouring items write far apart, which takes a scatter"};
  return {scalar, lanes * tuning::gathered_lane, "neighbouring items read far apart, which takes a gather"};
}

double cycles_alone(Function& function, VectorUnit unit) {
  const Schedule schedule(function);
  double cycles = 0;
  for (const BasicBlock* block : schedule.order()) {
    double own = 0;
    for (const Instruction& instruction : make_range(block->getFirstNonPHIIt(), block->end())) {
      if (!is_part_of_load(instruction))
        own += scalar_cost(instruction, has_vector_math(instruction)) * divideCeil(widest_bits(instruction), unit.bits);
    }
    cycles += own * frequency_of(*block, schedule);
  }
  return cycles;
}

bool is_rare(const BasicBlock& block) { return odds_of(block) * tuning::rarity <= 1; }

double frequency_of(const BasicBlock& block, const Schedule& schedule) {
  double frequency = std::pow(tuning::iterations, schedule.loops().getLoopDepth(&block));
  for (const DomTreeNode* node = schedule.dominators().getNode(&block); node; node = node->getIDom()) {
    const BasicBlock *gate = node->getBlock(), *before = gate->getSinglePredecessor();
    const Loop* loop = before ? schedule.loops().getLoopFor(before) : nullptr;
    // Every item leaves a loop at last.
    if (gate == &block || !loop || loop->contains(gate))
      frequency *= std::clamp(odds_of(*gate), 1 / tuning::rarity, 1.0);
  }
  return frequency;
}

}  // namespace lambent::compiler::cpu
