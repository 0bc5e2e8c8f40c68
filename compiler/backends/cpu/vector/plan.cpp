#include "backends/cpu/vector/plan.hpp"

#include "backends/cpu/vector/cost.hpp"
#include "backends/cpu/vector/obstacles.hpp"
#include "backends/cpu/vector/operations.hpp"
#include "backends/cpu/vector/transposition.hpp"
#include "backends/cpu/vector/tuning.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Support/Process.h>

#include <map>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

constexpr unsigned max_items = 64;  // a mask must fit an integer register
constexpr unsigned min_lanes = 4;

// Of a value that is kept in vectors; otherwise 0.
unsigned lane_bits(const Value& value, const Divergence& shapes) {
  Type* type = value.getType();
  if (shapes(&value).kind == Shape::linear || !type->isSingleValueType() || type->isIntegerTy(1)) return 0;
  return std::clamp<unsigned>(PowerOf2Ceil(shapes.function().getDataLayout().getTypeSizeInBits(type)), 8, 64);
}

// The most common size fills a register, unless values of other sizes would then take more than two.
unsigned choose_lanes(const Divergence& shapes, VectorUnit unit) {
  std::map<unsigned, double> use_of_size;
  for (const Instruction& instruction : instructions(shapes.function())) {
    const auto* store = dyn_cast<StoreInst>(&instruction);
    unsigned bits = store && !shapes(store).is_uniform() ? store->getValueOperand()->getType()->getScalarSizeInBits()
                                                         : lane_bits(instruction, shapes);
    if (bits == 0 || instruction.getType()->isPointerTy() || shapes(&instruction).kind == Shape::likely) continue;
    use_of_size[std::clamp<unsigned>(PowerOf2Ceil(bits), 8, 64)] +=
        frequency_of(*instruction.getParent(), shapes.schedule());
  }
  if (use_of_size.empty()) return unit.bits / 32;
  unsigned commonest = std::ranges::max_element(use_of_size, less_second())->first;
  return std::max(min_lanes, unit.bits / std::max(commonest, use_of_size.rbegin()->first / 2));
}

// The registers that one part holds for all of a loop.
unsigned registers_held(const Loop& loop, const Divergence& shapes, VectorUnit unit, unsigned lanes) {
  SmallPtrSet<const Value*, 16> held;
  SmallVector<BasicBlock*> meeting_points{loop.getHeader()};
  if (shapes.schedule().is_divergent(loop)) loop.getUniqueExitBlocks(meeting_points);
  for (BasicBlock* block : meeting_points)
    for (const PHINode& phi : block->phis()) held.insert(&phi);
  for (const BasicBlock* block : loop.blocks())
    for (const Instruction& instruction : *block)
      for (const Value* operand : instruction.operands())
        if (!isa<PHINode>(instruction) && loop.isLoopInvariant(operand)) held.insert(operand);
  unsigned registers = !unit.has_mask_registers && shapes.schedule().is_divergent(loop) ? 1 : 0;
  for (const Value* value : held) registers += divideCeil(lane_bits(*value, shapes) * lanes, unit.bits);
  return registers;
}

// The processor overlaps short items by itself, but not an item's long chain of dependent steps with the next item's.
unsigned choose_parts(const Divergence& shapes, VectorUnit unit, unsigned lanes) {
  constexpr unsigned temporaries = 4;
  unsigned size = 0, calls = 0;
  for (const Instruction& instruction : instructions(shapes.function())) {
    if (instruction.isTerminator() || shapes(&instruction).kind == Shape::linear) continue;
    ++size;
    calls += !isa<PHINode>(instruction) && !is_rare(*instruction.getParent()) &&
             method_for(instruction, shapes) == Method::library_call;
  }
  unsigned parts = size < tuning::short_chain || calls != 0 ? 1 : 2;
  if (const LoopInfo& loops = shapes.schedule().loops(); !loops.empty() && calls == 0) {
    unsigned held = 1;
    for (const Loop* loop : loops.getLoopsInPreorder())
      if (loop->isInnermost()) held = std::max(held, registers_held(*loop, shapes, unit, lanes));
    parts = std::clamp((unit.registers - temporaries) / held, 1U, tuning::max_parts);
  }
  return bit_floor(
      std::max(1U, std::min({parts, max_items / lanes, tuning::max_interleaved_instructions / (size + 1)})));
}

double cost_of_spills(const Divergence& shapes, VectorUnit unit, unsigned lanes) {
  double cost = 0;
  for (const Loop* loop : shapes.schedule().loops().getLoopsInPreorder())
    if (unsigned held = loop->isInnermost() ? registers_held(*loop, shapes, unit, lanes) : 0; held > unit.registers)
      cost += (held - unit.registers) * tuning::spilled_register * frequency_of(*loop->getHeader(), shapes.schedule());
  return cost;
}

void weigh(const Divergence& shapes, VectorUnit unit, Plan& plan) {
  const Schedule& schedule = shapes.schedule();
  double scalar = 0, vector = 0, worst = 0;
  std::optional<Remark> culprit;
  SmallPtrSet<const Loop*, 4> staged, vectorised_alone;
  for (const Instruction& instruction : instructions(shapes.function()))
    if (std::optional<Transposition> move = as_transposition(instruction)) {
      const Loop* loop = schedule.loops().getLoopFor(instruction.getParent());
      staged.insert(loop);
      if (!move->is_in_order) vectorised_alone.insert(loop);
    }
  for (const BasicBlock& block : shapes.function()) {
    double frequency = frequency_of(block, schedule), waste = 1;
    for (const Loop* loop = schedule.loops().getLoopFor(&block); loop; loop = loop->getParentLoop()) {
      if (schedule.is_divergent(*loop)) waste *= tuning::idle_lane_factor;
      if (staged.contains(loop)) frequency *= tuning::iterations;  // a row is longer than most loops
    }
    for (const Instruction& instruction : block) {
      Cost cost = cost_of(instruction, shapes, unit, plan.width.lanes);
      if (vectorised_alone.contains(schedule.loops().getLoopFor(&block))) cost.scalar /= plan.width.lanes;
      scalar += frequency * cost.scalar;
      vector += frequency * waste * cost.vector;
      if (!cost.why_slow) continue;
      Remark spot(cost.why_slow, &instruction);
      if (frequency * tuning::rarity > tuning::iterations) plan.slow_spots.push_back(spot);
      if (double loss = frequency * (cost.vector - cost.scalar); loss > worst) {
        worst = loss;
        culprit = spot;
      }
    }
  }
  plan.cycles = std::min(scalar, vector + cost_of_spills(shapes, unit, plan.width.lanes)) / plan.width.lanes;
  // The variable lets tests reach the vector form of code that would not gain by it.
  if (vector > scalar && !sys::Process::GetEnv("LAMBENT_ALWAYS_VECTORIZE")) plan.why_not = culprit;
}

}  // namespace

Plan plan_vectors(const Divergence& shapes, VectorUnit unit, std::uint64_t private_bytes, std::uint64_t longest_row) {
  Plan plan;
  plan.why_not = find_obstacle(shapes);
  if (plan.why_not) return plan;

  Width& width = plan.width;
  width.lanes = choose_lanes(shapes, unit);
  width.parts = choose_parts(shapes, unit, width.lanes);
  std::uint64_t most = std::min<std::uint64_t>(longest_row != 0 ? PowerOf2Ceil(longest_row) : max_items,
                                               tuning::stack_bytes / std::max<std::uint64_t>(private_bytes, 1));
  if (any_of(instructions(shapes.function()), is_transposition))
    width.parts = std::max(1U, tuning::staged_items / width.lanes);
  while (width.items() > std::max<std::uint64_t>(most, 1)) (width.parts > 1 ? width.parts : width.lanes) /= 2;

  unsigned size = shapes.function().getInstructionCount();
  plan.has_unmasked_copy = size <= tuning::max_copied_instructions || width.parts > 1 ||
                           (longest_row != 0 && longest_row % width.items() == 0);
  if (width.lanes < min_lanes)
    plan.why_not = Remark(longest_row != 0 && longest_row < min_lanes ? "the group's rows are too short"
                                                                      : "the items' variables would not fit the stack");
  else if (size > tuning::max_instructions)
    plan.why_not = Remark("it is too long");
  else if (sys::Process::GetEnv("LAMBENT_NEVER_VECTORIZE"))  // lets tests reach the scalar form of any code
    plan.why_not = Remark("LAMBENT_NEVER_VECTORIZE is set");
  else
    weigh(shapes, unit, plan);
  return plan;
}

}  // namespace lambent::compiler::cpu
