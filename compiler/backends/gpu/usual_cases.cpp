#include "backends/gpu/usual_cases.hpp"

#include "analysis/item_memory.hpp"
#include "backends/gpu/tuning.hpp"
#include "backends/gpu/unrolling.hpp"
#include "ir/item_copy.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <map>

namespace lambent::compiler::gpu {
namespace {

using namespace llvm;

// The one parameter that the lengths of all loops follow from, and the values that give a filter's usual sizes.
struct Sizes {
  Argument* parameter = nullptr;
  SmallVector<unsigned> values;
};

Sizes find_sizes(const Kernel& kernel) {
  LoopAnalyses analyses(*kernel.item);
  ScalarEvolution& evolution = analyses.evolution;
  SmallVector<const SCEV*> repeats;
  SmallSetVector<Value*, 2> sources;
  for (const Loop* loop : analyses.loops.getLoopsInPreorder()) {
    if (isa<SCEVCouldNotCompute>(repeats.emplace_back(evolution.getBackedgeTakenCount(loop)))) return {};
    SCEVExprContains(repeats.back(), [&](const SCEV* part) {
      if (const auto* unknown = dyn_cast<SCEVUnknown>(part)) sources.insert(unknown->getValue());
      return false;
    });
  }
  // A radius is often half of a width.
  auto* half = sources.size() == 1 ? dyn_cast<BinaryOperator>(sources[0]) : nullptr;
  bool is_half =
      half && PatternMatch::match(half, PatternMatch::m_SDiv(PatternMatch::m_Value(), PatternMatch::m_SpecificInt(2)));
  auto* parameter = sources.size() == 1 ? dyn_cast<Argument>(is_half ? half->getOperand(0) : sources[0]) : nullptr;
  if (!parameter || parameter->getArgNo() >= kernel.interface.parameter_count() || !parameter->getType()->isIntegerTy())
    return {};

  std::map<std::uint64_t, unsigned> by_taps;
  for (unsigned value : seq(1U, 2 * tuning::max_filter_side)) {
    ValueToSCEVMapTy known{{sources[0], evolution.getConstant(parameter->getType(), is_half ? value / 2 : value)}};
    std::uint64_t taps = 1;
    for (const SCEV* each : repeats) {
      const auto* count = dyn_cast<SCEVConstant>(SCEVParameterRewriter::rewrite(each, evolution, known));
      bool is_usual = count && count->getAPInt().ult(tuning::max_filter_side) && !count->getAPInt()[0];
      taps *= is_usual ? count->getAPInt().getZExtValue() + 1 : 0;
      taps = taps <= tuning::max_filter_taps ? taps : 0;
    }
    if (taps > 1 && (!by_taps.contains(taps) || value % 2 == 1)) by_taps[taps] = value;
  }
  return {parameter, SmallVector<unsigned>(make_second_range(by_taps))};
}

// Takes the tests of indices that lead to most of the loads as passed, and the indices as needing no clamp.
class Interior {
 public:
  Interior(const Kernel& kernel, Function& item)
      : item_(item),
        first_index_(kernel.interface.parameter_count()),
        test_(*Function::Create(
            FunctionType::get(Type::getInt1Ty(item.getContext()), item.getFunctionType()->params(), false),
            Function::InternalLinkage, "is_interior", item.getParent())),
        builder_(BasicBlock::Create(item.getContext(), "start", &test_)),
        ahead_(builder_, [this](Value* original, Recomputation&) -> Value* {
          return isa<Argument>(original) ? test_.getArg(cast<Argument>(original)->getArgNo()) : nullptr;
        }) {}

  // Returns the function that says where that is so, or null if nothing was taken for granted.
  Function* assume() {
    for (Instruction& instruction : instructions(item_))
      if (auto* clamp = dyn_cast<MinMaxIntrinsic>(&instruction)) assume_idle(*clamp);
    DominatorTree dominators(item_);
    for (BasicBlock& block : item_)
      if (auto* branch = dyn_cast<BranchInst>(block.getTerminator()); branch && branch->isConditional())
        assume_usual_way(*branch, dominators);
    builder_.CreateRet(conditions_.empty() ? builder_.getTrue() : builder_.CreateAnd(conditions_));
    // The item might not have come to a test, which may then overflow.
    for (Instruction& instruction : test_.front()) instruction.dropPoisonGeneratingAnnotations();
    return conditions_.empty() ? nullptr : &test_;
  }

 private:
  enum class Source { values, indices, other };

  Source source_of(const Value* value) {
    if (const auto* argument = dyn_cast<Argument>(value))
      return argument->getArgNo() >= first_index_ ? Source::indices : Source::values;
    const auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction) return isa<ConstantInt, Function>(value) ? Source::values : Source::other;
    if (auto known = sources_.find(value); known != sources_.end()) return known->second;
    bool is_safe = isa<BinaryOperator, ICmpInst, SelectInst, MinMaxIntrinsic, TruncInst, ZExtInst, SExtInst>(value) &&
                   value->getType()->isIntegerTy() && isSafeToSpeculativelyExecute(instruction) &&
                   (!instruction->isShift() || isa<Constant>(instruction->getOperand(1)));
    Source source = is_safe ? Source::values : Source::other;
    for (const Value* operand : instruction->operands())
      if (source != Source::other) source = std::max(source, source_of(operand));
    return sources_[value] = source;
  }

  void assume_idle(MinMaxIntrinsic& clamp) {
    if (source_of(&clamp) != Source::indices || source_of(clamp.getLHS()) == source_of(clamp.getRHS())) return;
    Value* index = source_of(clamp.getLHS()) == Source::indices ? clamp.getLHS() : clamp.getRHS();
    conditions_.push_back(builder_.CreateICmpEQ(ahead_(&clamp), ahead_(index)));
    clamp.replaceAllUsesWith(index);
  }

  void assume_usual_way(BranchInst& branch, const DominatorTree& dominators) {
    if (source_of(branch.getCondition()) != Source::indices) return;
    unsigned if_so = loads_behind(branch, 0, dominators), if_not = loads_behind(branch, 1, dominators);
    if (3 * std::min(if_so, if_not) >= std::max(if_so, if_not)) return;
    require(branch.getCondition(), if_so > if_not);
    branch.setCondition(builder_.getInt1(if_so > if_not));
  }

  // A filter's many tests are made of a few.
  void require(Value* condition, bool answer) {
    using namespace PatternMatch;
    Value *left = nullptr, *right = nullptr;
    if (answer ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
               : match(condition, m_LogicalOr(m_Value(left), m_Value(right)))) {
      require(left, answer);
      require(right, answer);
    } else if (required_.insert({condition, answer}).second) {
      conditions_.push_back(answer ? ahead_(condition) : builder_.CreateNot(ahead_(condition)));
    }
  }

  static unsigned loads_behind(const BranchInst& branch, unsigned side, const DominatorTree& dominators) {
    unsigned count = 0;
    if (branch.getSuccessor(side)->getSinglePredecessor())
      for (const DomTreeNode* node : depth_first(dominators.getNode(branch.getSuccessor(side))))
        count += count_if(*node->getBlock(), IsaPred<LoadInst>);
    return count;
  }

  Function& item_;
  unsigned first_index_;
  Function& test_;
  IRBuilder<> builder_;
  Recomputation ahead_;
  SmallVector<Value*> conditions_;
  DenseSet<std::pair<const Value*, int>> required_;
  DenseMap<const Value*, Source> sources_;
};

}  // namespace

SmallVector<UsualCase> find_usual_cases(const Kernel& kernel, PassRunner& passes) {
  Sizes sizes = has_loops(*kernel.item) ? find_sizes(kernel) : Sizes{nullptr, {0}};
  SmallVector<UsualCase> cases;
  for (unsigned value : ArrayRef(sizes.values).take_front(tuning::max_usual_cases)) {
    ValueToValueMapTy copies;
    Function& item = copy_item(*kernel.item, ArrayRef<Type*>(), copies);
    if (sizes.parameter) {
      copies[sizes.parameter]->replaceAllUsesWith(ConstantInt::get(sizes.parameter->getType(), value));
      passes.run(item, "combine,simplifycfg");
      unroll_short_loops(item, passes, tuning::max_unrolled_filter);
      if (has_loops(item)) break;
      passes.run(item, "instsimplify,early-cse");
    }
    cases.push_back({&item, sizes.parameter, value, Interior(kernel, item).assume()});
    if (cases.back().is_interior) passes.run(item, "simplifycfg,combine,adce");
  }
  return cases;
}

bool split_at_borders(Kernel& kernel, PassRunner& passes) {
  ValueToValueMapTy in_interior, at_border;
  Function& interior = copy_item(*kernel.item, ArrayRef<Type*>(), in_interior);
  Function* is_interior = Interior(kernel, interior).assume();
  if (!is_interior) return false;
  Function& border = copy_item(*kernel.item, ArrayRef<Type*>(), at_border);
  BasicBlock* start = BasicBlock::Create(interior.getContext(), "start", kernel.item, &kernel.item->front());
  StructuredBuilder builder(ReturnInst::Create(interior.getContext(), start));
  EliminateUnreachableBlocks(*kernel.item);
  const SmallVector<Value*> arguments(make_pointer_range(kernel.item->args()));
  builder.when(
      builder.run_inline(*is_interior, arguments), [&] { builder.run_inline(interior, arguments); },
      [&] { builder.run_inline(border, arguments); });
  passes.run(*kernel.item, "sroa<modify-cfg>,combine,simplifycfg,adce");
  return true;
}

}  // namespace lambent::compiler::gpu
