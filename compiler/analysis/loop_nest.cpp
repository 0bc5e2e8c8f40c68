#include "analysis/loop_nest.hpp"

#include "analysis/address_steps.hpp"
#include "analysis/item_loop.hpp"
#include "analysis/running_ahead.hpp"
#include "analysis/work.hpp"
#include "ir/access.hpp"
#include "ir/shared_update.hpp"

#include <llvm/IR/InstIterator.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using Operation = detail::footprint_operation;

constexpr unsigned most_dimensions = 3, most_steps = 128;
constexpr unsigned shortest_fixed_loop = 16;
constexpr unsigned free_repeated_cost = 40;  // of what stands outside the loops, and each new item does again

// The indices and the iterations that a number follows from, each as a bit. Empty unless it changes evenly with them,
// and has each only once, so that its interval is tight.
std::optional<std::uint64_t> sources_of(ArrayRef<detail::footprint_step> steps, Step number) {
  const detail::footprint_step& step = steps[number];
  if (step.operation <= Operation::index) return step.operation == Operation::index ? 1U << step.first : 0;
  std::optional<std::uint64_t> first = sources_of(steps, step.first);
  std::optional<std::uint64_t> second = step.operation >= Operation::add ? sources_of(steps, step.second) : 0;
  if (!first || !second) return std::nullopt;
  bool is_even = (*first & *second) == 0;
  switch (step.operation) {
    case Operation::every_iteration:
    case Operation::some_iterations: return *first | std::uint64_t(1) << (most_dimensions + number % 61);
    case Operation::power_of_two: is_even = *first == 0; break;
    case Operation::multiply: is_even = *first == 0 || *second == 0; break;
    case Operation::divide:
    case Operation::remainder: is_even = *second == 0; break;
    default: break;
  }
  return is_even ? std::optional(*first | *second) : std::nullopt;
}

// Whether it would do the same in an item of its own.
bool is_plain(Instruction& instruction) {
  SmallVector<Access, 2> accesses = accesses_of(instruction);
  if (accesses.empty()) return !has_effect(instruction) && !isa<AllocaInst>(instruction);
  return is_update(instruction) || all_of(accesses, std::mem_fn(&Access::is_plain));
}

class NestFinder {
 public:
  explicit NestFinder(const Kernel& kernel)
      : kernel_(kernel),
        analyses_(*kernel.item),
        evolution_(analyses_.evolution),
        uniformity_(kernel),
        writer_(kernel, evolution_, uniformity_, most_steps) {}

  LoopNest find() {
    for (Loop* loop : analyses_.loops) sort_by_height(*loop);
    if (!by_height_.empty()) find_values_from_memory();
    LoopNest nest;
    for (ArrayRef<Loop*> loops : by_height_) {
      if (kernel_.interface.dimensions + nest.levels.size() == most_dimensions) break;
      if (!covers_the_item(loops)) continue;
      if (std::optional<NestLevel> level = measure(loops)) nest.levels.insert(nest.levels.begin(), std::move(*level));
    }
    nest.steps = std::move(writer_.steps);
    return nest;
  }

 private:
  // Returns the number of candidates that are nested in each other, from this loop inwards.
  unsigned sort_by_height(Loop& loop) {
    unsigned height = 0;
    for (Loop* inner : loop) height = std::max(height, sort_by_height(*inner));
    if (!is_candidate(loop)) return height;
    if (by_height_.size() == height) by_height_.emplace_back();
    by_height_[height].push_back(&loop);
    return height + 1;
  }

  // No iteration hands a value to another, or to what follows, and each stores to other places. Together with the
  // items, the iterations cover a plane of some array.
  bool is_candidate(Loop& loop) {
    if (!steps_of(loop, evolution_) || !loop.getExitBlock()) return false;
    if (unsigned most = evolution_.getSmallConstantMaxTripCount(&loop); most != 0 && most < shortest_fixed_loop)
      return false;
    for (PHINode& variable : loop.getHeader()->phis()) {
      const auto* counter =
          evolution_.isSCEVable(variable.getType()) ? dyn_cast<SCEVAddRecExpr>(evolution_.getSCEV(&variable)) : nullptr;
      if (!counter || !counter->isAffine() || counter->getLoop() != &loop) return false;
    }
    bool has_effects = false, covers_a_plane = false;
    for (BasicBlock* block : loop.blocks())
      for (Instruction& instruction : *block) {
        if (any_of(instruction.users(), [&](User* user) { return !loop.contains(cast<Instruction>(user)); }))
          return false;
        for (const Access& access : accesses_of(instruction)) {
          const SCEV* address = evolution_.getSCEV(access.pointer->get());
          bool moves = SCEVExprContains(address, [&](const SCEV* part) {
            return isa<SCEVAddRecExpr>(part) && cast<SCEVAddRecExpr>(part)->getLoop() == &loop;
          });
          if (access.writes && access.is_plain && !moves) return false;
          has_effects |= access.writes;
          covers_a_plane |= moves && differs_between_items(address);
        }
      }
    return has_effects && covers_a_plane;
  }

  bool differs_between_items(const SCEV* number) {
    return SCEVExprContains(number, [&](const SCEV* part) {
      return isa<SCEVUnknown>(part) && !uniformity_.is_uniform(cast<SCEVUnknown>(part)->getValue());
    });
  }

  void find_values_from_memory() {
    SmallVector<const Value*> left;
    for (const Instruction& instruction : instructions(*kernel_.item))
      if (isa<LoadInst>(instruction) && !uniformity_.is_uniform(&instruction)) left.push_back(&instruction);
    while (!left.empty())
      if (const Value* value = left.pop_back_val(); from_memory_.insert(value).second)
        append_range(left, value->users());
  }

  // Whether little is left outside the loops. If data decides which items come to them, most new ones might be idle.
  bool covers_the_item(ArrayRef<Loop*> loops) {
    unsigned inside = 0, outside = 0;
    for (BasicBlock& block : *kernel_.item) {
      bool is_inside = any_of(loops, [&](Loop* each) { return each->contains(&block); });
      Loop* around = analyses_.loops.getLoopFor(&block);
      if (!is_inside && (from_memory_.contains(block.getTerminator()) ||
                         (around && none_of(loops, [&](Loop* each) { return around->contains(each); }))))
        return false;
      for (const Instruction& instruction : block) (is_inside ? inside : outside) += gpu_cost_of(instruction);
    }
    return outside <= inside + free_repeated_cost || !all_of(loops, std::mem_fn(&Loop::isInnermost));
  }

  // Lengths that change evenly leave a good part of the new items busy, as in a triangle.
  std::optional<NestLevel> measure(ArrayRef<Loop*> loops) {
    NestLevel level;
    for (Loop* loop : loops) {
      const SCEV* repeats = evolution_.getBackedgeTakenCount(loop);
      // An item that skips the loop may have a negative number here. No loop ever ends that makes 2^63 iterations.
      bool is_signed = evolution_.getTypeSizeInBits(repeats->getType()) == 64 ||
                       evolution_.isKnownNonNegative(evolution_.getConstantMaxBackedgeTakenCount(loop));
      Step last = writer_.exact(repeats, is_signed);
      if (writer_.is_full() || writer_.is_guess(last)) return std::nullopt;
      std::optional<std::uint64_t> sources = sources_of(writer_.steps, last);
      if (!sources) return std::nullopt;
      level.is_same_for_all &= *sources == 0 && repeats == evolution_.getBackedgeTakenCount(loops.front());
      level.is_outermost &= loop->isOutermost();
      level.last_index = level.headers.empty() ? last : writer_.emit(Operation::max, level.last_index, last);
      level.headers.push_back(loop->getHeader());
    }
    return level;
  }

  const Kernel& kernel_;
  LoopAnalyses analyses_;
  ScalarEvolution& evolution_;
  Uniformity uniformity_;
  StepWriter writer_;
  SmallVector<SmallVector<Loop*, 2>, 2> by_height_;
  SmallPtrSet<const Value*, 32> from_memory_;
};

}  // namespace

LoopNest find_loop_nest(const Kernel& kernel) {
  return all_of(instructions(*kernel.item), is_plain) ? NestFinder(kernel).find() : LoopNest{};
}

}  // namespace lambent::compiler
