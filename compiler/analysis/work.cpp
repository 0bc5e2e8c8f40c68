#include "analysis/work.hpp"

#include "analysis/address_steps.hpp"
#include "ir/loop_analyses.hpp"
#include "ir/math_functions.hpp"

namespace lambent::compiler {
namespace {

using namespace llvm;

// In additions of floats, on a processor's vector unit.
std::int64_t cost_of(const Instruction& instruction) {
  if (isa<PHINode, CastInst, GetElementPtrInst, AllocaInst, FreezeInst>(instruction) || instruction.isTerminator())
    return 0;
  if (instruction.isAtomic()) return 200;
  const std::int64_t width = instruction.getType()->isDoubleTy() ? 2 : 1;
  if (const MathFunction* function = math_function_of(instruction)) {
    constexpr StringLiteral single_steps[] = {"fabs", "fma",   "fmin", "fmax",    "floor",
                                              "ceil", "trunc", "rint", "copysign"};
    return width * (is_contained(single_steps, function->name) ? 1 : function->name == "sqrt" ? 12 : 25);
  }
  if (instruction.isIntDivRem()) return isa<Constant>(instruction.getOperand(1)) ? 4 : 25;
  return width * (instruction.getOpcode() == Instruction::FDiv ? 10 : 1);
}

class WorkWriter {
 public:
  explicit WorkWriter(const Kernel& kernel)
      : analyses_(*kernel.item), uniformity_(kernel), writer_(kernel, analyses_.evolution, uniformity_, most_steps) {}

  std::vector<detail::footprint_step> write(Function& item) {
    for (BasicBlock& block : item)
      for (const Instruction& instruction : block)
        own_costs_[analyses_.loops.getLoopFor(&block)] += cost_of(instruction);
    once_through(nullptr, analyses_.loops.getTopLevelLoops());
    return std::move(writer_.steps);
  }

 private:
  using enum detail::footprint_operation;
  // Every launch that chooses its device runs them.
  static constexpr std::size_t most_steps = 64;
  static constexpr std::int64_t usual_iterations = 16, most_iterations = std::int64_t(1) << 40;

  Step number(std::int64_t value) { return writer_.constant(value, value); }

  Step once_through(const Loop* loop, ArrayRef<Loop*> inner_loops) {
    Step total = number(own_costs_[loop] + 1);
    for (const Loop* inner : inner_loops) {
      Step count = iterations_of(*inner);
      total = writer_.emit(add, total, writer_.emit(multiply, count, once_through(inner, inner->getSubLoops())));
    }
    return total;
  }

  Step iterations_of(const Loop& loop) {
    ScalarEvolution& evolution = analyses_.evolution;
    const SCEV* most = evolution.getSymbolicMaxBackedgeTakenCount(&loop);
    if (writer_.is_full() || isa<SCEVCouldNotCompute>(most) || evolution.getTypeSizeInBits(most->getType()) > 64)
      return number(usual_iterations);
    // A loop that may end early is often bounded only by its counter's type.
    const bool runs_all = evolution.getBackedgeTakenCount(&loop) == most;
    const auto* fixed = dyn_cast<SCEVConstant>(most);
    if (fixed && !runs_all && fixed->getAPInt().getActiveBits() > 24) return number(usual_iterations);
    Step repeats =
        fixed ? number(std::int64_t(fixed->getAPInt().getLimitedValue(most_iterations))) : writer_.exact(most, true);
    if (writer_.is_guess(repeats)) return number(usual_iterations);
    Step one = number(1);
    Step count = writer_.emit(max, writer_.emit(add, repeats, one), one);
    return runs_all ? count : writer_.emit(either, one, count);
  }

  LoopAnalyses analyses_;
  Uniformity uniformity_;
  StepWriter writer_;
  DenseMap<const Loop*, std::int64_t> own_costs_;
};

}  // namespace

unsigned gpu_cost_of(const Instruction& instruction) { return math_function_of(instruction) ? 20 : 1; }

void estimate_work(Kernel& kernel) {
  if (!kernel.interface.groups) kernel.interface.work = WorkWriter(kernel).write(*kernel.item);
}

}  // namespace lambent::compiler
