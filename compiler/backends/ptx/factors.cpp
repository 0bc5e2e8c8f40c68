#include "backends/ptx/factors.hpp"

#include "analysis/running_ahead.hpp"
#include "analysis/strides.hpp"
#include "backends/gpu/tile_builder.hpp"
#include "ir/builtins.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>

namespace lambent::compiler::ptx {
namespace {

using namespace llvm;

// Whether the index gets into the value without being multiplied. To divide it only makes it move more slowly.
bool enters_unscaled(const Argument* index, const Value* value, unsigned depth = 12) {
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || depth == 0) return value == index;
  if (isa<LoadInst, CmpInst>(instruction)) return false;
  if (instruction->getOpcode() == Instruction::Mul || instruction->getOpcode() == Instruction::Shl) {
    const auto* by = dyn_cast<ConstantInt>(instruction->getOperand(1));
    if (!by || by->getValue().ugt(2)) return false;
  }
  return any_of(instruction->operands(), [&](const Value* each) { return enters_unscaled(index, each, depth - 1); });
}

// A guess, which only speed depends on.
bool guess_runs_along_terms(const Kernel& factor, bool otherwise) {
  Strides lines(*factor.item, factor.index(0)), terms(*factor.item, factor.index(1));
  int votes = 0;
  for (const Instruction& load : instructions(*factor.item)) {
    if (!isa<LoadInst>(load) || lines.stays(load) || terms.stays(load)) continue;
    votes += int(enters_unscaled(factor.index(1), load.getOperand(0))) -
             int(enters_unscaled(factor.index(0), load.getOperand(0)));
  }
  return votes == 0 ? otherwise : votes > 0;
}

LoadInst* only_load_of(const Kernel& factor, CallInst& end) {
  if (factor.item->size() != 1 || count_if(factor.item->front(), has_effect) != 1) return nullptr;
  Value* element = end.getArgOperand(1);
  while (isa<ZExtInst, BitCastInst>(element)) element = cast<CastInst>(element)->getOperand(0);
  auto* load = dyn_cast<LoadInst>(element);
  auto format = detail::tensor::format(cast<ConstantInt>(end.getArgOperand(0))->getZExtValue());
  return load && int(load->getType()->getScalarSizeInBits()) == 8 * size_of(format) ? load : nullptr;
}

// The flags that rule out wrapping are often lost, and unsigned indices have none. So a launch checks each narrow part.
class OffsetFinder {
 public:
  OffsetFinder(const Kernel& factor, ScalarEvolution& evolution, std::vector<detail::footprint_step>& steps)
      : factor_(factor), evolution_(evolution), steps_(steps) {}

  std::vector<detail::affine_steps> offsets;

  bool add(const SCEV* number) {
    const SCEV* first = at(number, 0, 0);
    auto step_of = [&](const SCEV* each) { return gpu::add_number(factor_, evolution_, each, steps_); };
    offsets.push_back({step_of(first), step_of(evolution_.getMinusSCEV(at(number, 1, 0), first)),
                       step_of(evolution_.getMinusSCEV(at(number, 0, 1), first)),
                       maxIntN(number->getType()->getIntegerBitWidth())});
    const detail::affine_steps& added = offsets.back();
    return std::min({added.first, added.line_stride, added.term_stride}) >= 0 && is_affine(number);
  }

 private:
  const SCEV* at(const SCEV* number, unsigned line, unsigned term) {
    ValueToSCEVMapTy values;
    for (auto [dimension, value] : enumerate(std::array{line, term}))
      values[factor_.index(dimension)] = evolution_.getConstant(factor_.index(dimension)->getType(), value);
    return SCEVParameterRewriter::rewrite(number, evolution_, values);
  }

  // What else follows from the indices has no step.
  bool moves(const SCEV* number) { return at(number, 0, 0) != number; }

  bool is_affine(const SCEV* number) {
    if (!moves(number) || isa<SCEVUnknown>(number)) return true;
    if (isa<SCEVZeroExtendExpr, SCEVSignExtendExpr>(number)) return add(number->operands()[0]);
    if (isa<SCEVMulExpr>(number) && count_if(number->operands(), [&](const SCEV* each) { return moves(each); }) > 1)
      return false;
    return isa<SCEVAddExpr, SCEVMulExpr, SCEVTruncateExpr>(number) &&
           all_of(number->operands(), [&](const SCEV* each) { return is_affine(each); });
  }

  const Kernel& factor_;
  ScalarEvolution& evolution_;
  std::vector<detail::footprint_step>& steps_;
};

void find_offsets(const Kernel& factor, LoadInst& load, ScalarEvolution& evolution, FactorPlan& side,
                  std::vector<detail::footprint_step>& steps) {
  const SCEV* address = evolution.getSCEV(load.getPointerOperand());
  const auto* base = dyn_cast<SCEVUnknown>(evolution.getPointerBase(address));
  OffsetFinder finder(factor, evolution, steps);
  if (!base || !isa<Argument>(base->getValue()) || !finder.add(evolution.removePointerBase(address))) return;
  side.array = cast<Argument>(base->getValue())->getArgNo();
  side.offsets = std::move(finder.offsets);
}

// A lane's neighbouring sums lie along a tile's row, and so should its stores.
bool stores_along_first_index(const Kernel& last_step) {
  auto leaps_along = [&](unsigned dimension) {
    Strides strides(*last_step.item, last_step.index(dimension));
    return count_if(instructions(*last_step.item),
                    [&](Instruction& each) { return isa<StoreInst>(each) && strides.leaps(each); });
  };
  return leaps_along(0) < leaps_along(1);
}

}  // namespace

std::string ProductPlan::describe() const {
  auto way_of = [&](unsigned factor) {
    const FactorPlan& side = sides[factor_of(factor)];
    bool can_be_copied = side.array >= 0 && (side.runs_along_terms || format != detail::tensor::bytes);
    return formatv("{0} along its {1}", can_be_copied ? "copied, if aligned," : "evaluated",
                   side.runs_along_terms == (factor == 0) ? "rows" : "columns")
        .str();
  };
  return formatv("from sm_80 on, this runs {0}; the first factor is {1}, and the second is {2}",
                 format == detail::tensor::floats ? "in matmul's own tiles" : "on tensor cores", way_of(0), way_of(1));
}

std::optional<ProductPlan> plan_tensor_product(ArrayRef<Kernel> parts) {
  ProductPlan plan;
  plan.is_turned = stores_along_first_index(parts.back());
  for (auto [number, side] : enumerate(plan.sides)) {
    const Kernel& factor = parts[plan.factor_of(number)];
    SmallVector<CallInst*> ends = calls_of(Builtin::ends_factor, *factor.item);
    if (ends.empty()) return std::nullopt;
    LoopAnalyses analyses(*factor.item);
    plan.format = detail::tensor::format(cast<ConstantInt>(ends[0]->getArgOperand(0))->getZExtValue());
    plan.terms =
        gpu::add_number(factor, analyses.evolution, analyses.evolution.getSCEV(ends[0]->getArgOperand(2)), plan.steps);
    if (plan.terms < 0) return std::nullopt;
    side.runs_along_terms = guess_runs_along_terms(factor, /*otherwise=*/plan.factor_of(number) == 0);
    if (LoadInst* load = only_load_of(factor, *ends[0]))
      find_offsets(factor, *load, analyses.evolution, side, plan.steps);
  }
  return plan;
}

}  // namespace lambent::compiler::ptx
