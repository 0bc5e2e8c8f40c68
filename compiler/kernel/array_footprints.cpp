#include "kernel/array_footprints.hpp"

#include "kernel/access.hpp"
#include "kernel/builtins.hpp"
#include "kernel/conditions.hpp"
#include "kernel/line_tags.hpp"
#include "kernel/loop_analyses.hpp"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include <limits>

namespace lambent::compiler {
namespace {

using namespace llvm;
using Operation = detail::footprint_operation;
using Step = std::int64_t;

// Every launch that is large enough to be cut runs the steps, and they are stored in the program.
constexpr std::size_t max_steps = 512;
constexpr unsigned max_depth = 48;

// Translates the addresses in one array from LLVM's closed forms. Whatever it does not understand becomes a constant
// interval that holds all that the expression could be.
class FootprintBuilder {
 public:
  FootprintBuilder(const Kernel& kernel, LoopAnalyses& analyses)
      : kernel_(kernel), evolution_(analyses.evolution), dominators_(analyses.dominators) {}

  void add(const Access& access, const Argument& array, bool is_unconditional) {
    if (is_unknown_) return;
    const Instruction& instruction = access.instruction();
    const SCEV* address = evolution_.getSCEV(access.pointer->get());
    const auto* base = dyn_cast<SCEVUnknown>(evolution_.getPointerBase(address));
    if (!base || base->getValue() != &array) return give_up(instruction);
    IndexConditions conditions(evolution_, kernel_.interface.parameter_count());
    conditions.assume_reached(*access.instruction().getParent(), dominators_);
    const SCEV* offset = conditions.apply(evolution_.removePointerBase(address));
    std::size_t site = sites_.size();
    if (access.size) site = site_of_.try_emplace({offset, *access.size}, site).first->second;
    if (site == sites_.size()) add_site(access, offset);
    sites_[site].facts |=
        (access.writes ? detail::access_is_write : 0) | (is_unconditional ? detail::access_is_unconditional : 0);
    if (steps_.size() > max_steps) give_up(instruction);
  }

  void give_up(const Instruction& cause) {
    if (!std::exchange(is_unknown_, true)) sites_ = {{.line_tag = line_tag_of(cause)}};
  }

  void describe(ArrayParameter& array) {
    if (!is_unknown_) array.footprint = std::move(steps_);
    if (!kernel_.interface.groups) array.sites = std::move(sites_);
  }

 private:
  void add_site(const Access& access, const SCEV* offset) {
    Step within = access.size ? constant(0, *access.size - 1) : up_to(length_of(access));
    Step bytes = emit(Operation::add, translate(offset), within);
    result_ = result_ < 0 ? bytes : emit(Operation::either, result_, bytes);
    sites_.push_back({std::int32_t(bytes), guesses_.contains(bytes) ? 0 : detail::access_is_exact,
                      line_tag_of(access.instruction())});
  }

  const SCEV* length_of(const Access& access) {
    return evolution_.getSCEV(cast<MemIntrinsic>(access.instruction()).getLength());
  }

  Step emit(Operation operation, std::int64_t first, std::int64_t second = 0, unsigned bits = 0) {
    bool is_binary = operation >= Operation::add;
    if (operation >= Operation::as_signed && (guesses_.contains(first) || (is_binary && guesses_.contains(second))))
      guesses_.insert(Step(steps_.size()));
    steps_.push_back({operation, bits, first, second});
    return Step(steps_.size()) - 1;
  }
  Step constant(std::int64_t low, std::int64_t high) { return emit(Operation::constant, low, high); }
  Step guess(Step step) { return *guesses_.insert(step).first; }
  Step anything() {
    return constant(std::numeric_limits<std::int64_t>::min(), std::numeric_limits<std::int64_t>::max());
  }

  unsigned bits_of(const SCEV* number) const { return evolution_.getTypeSizeInBits(number->getType()); }

  Step exact(const SCEV* number, bool is_signed) {
    return emit(is_signed ? Operation::as_signed : Operation::as_unsigned, translate(number), 0, bits_of(number));
  }
  Step up_to(const SCEV* count) {
    Step zero = constant(0, 0);
    return emit(Operation::either, zero, exact(count, false));
  }

  Step translate(const SCEV* number) {
    if (auto known = known_.find(number); known != known_.end()) return known->second;
    // A cycle through a phi that is no recurrence ends at the limit on depth.
    bool is_beyond = depth_ > max_depth || steps_.size() > max_steps || !number->getType()->isIntegerTy() ||
                     any_of(number->operands(), [&](const SCEV* operand) { return bits_of(operand) > 64; });
    ++depth_;
    std::optional<Step> step = is_beyond || bits_of(number) > 64 ? std::nullopt : translate_form(number);
    --depth_;
    if (!step) step = isa<SCEVConstant>(number) ? possible_values(number) : guess(possible_values(number));
    return known_[number] = *step;
  }

  Step possible_values(const SCEV* number) {
    if (bits_of(number) > 64) return anything();
    ConstantRange range = evolution_.getSignedRange(number);
    if (range.isEmptySet()) return anything();
    return constant(range.getSignedMin().getSExtValue(), range.getSignedMax().getSExtValue());
  }

  Step fold(Operation operation, ArrayRef<const SCEV*> operands, std::optional<bool> is_signed = std::nullopt) {
    auto next = [&](const SCEV* operand) { return is_signed ? exact(operand, *is_signed) : translate(operand); };
    Step result = next(operands.front());
    for (const SCEV* operand : operands.drop_front()) result = emit(operation, result, next(operand));
    return result;
  }

  // LLVM writes a subtraction that stops at zero as `x - min(x, 1)`, whose interval starts below zero. That of
  // `max(x, 1) - 1` does not.
  const SCEV* cancel_minima(const SCEV* sum) {
    for (const SCEV* term : sum->operands()) {
      const auto* product = dyn_cast<SCEVMulExpr>(term);
      if (!product || product->getNumOperands() != 2 || !isa<SCEVUMinExpr>(product->getOperand(1))) continue;
      SmallVector<const SCEV*, 2> both(product->getOperand(1)->operands());
      if (both.size() != 2) continue;
      const SCEV* minimum =
          evolution_.getMinusSCEV(evolution_.getAddExpr(both[0], both[1]), evolution_.getUMaxExpr(both));
      const SCEV* other = evolution_.getAddExpr(evolution_.getMinusSCEV(sum, term),
                                                evolution_.getMulExpr(product->getOperand(0), minimum));
      if (other->getExpressionSize() < sum->getExpressionSize()) return other;
    }
    return sum;
  }

  std::optional<Step> translate_form(const SCEV* number) {
    ArrayRef<const SCEV*> operands = number->operands();
    switch (number->getSCEVType()) {
      case scTruncate: return translate(operands[0]);
      case scZeroExtend: return exact(operands[0], false);
      case scSignExtend: return exact(operands[0], true);
      case scAddExpr:
        if (const SCEV* simpler = cancel_minima(number); simpler != number) return translate(simpler);
        return fold(Operation::add, operands);
      case scMulExpr: return fold(Operation::multiply, operands);
      case scUDivExpr: return fold(Operation::divide, operands, false);
      case scUMaxExpr: return fold(Operation::max, operands, false);
      case scSMaxExpr: return fold(Operation::max, operands, true);
      case scUMinExpr:
      case scSequentialUMinExpr: return fold(Operation::min, operands, false);
      case scSMinExpr: return fold(Operation::min, operands, true);
      case scAddRecExpr: return translate_recurrence(*cast<SCEVAddRecExpr>(number));
      case scUnknown: return translate_value(*cast<SCEVUnknown>(number)->getValue());
      default: return std::nullopt;
    }
  }

  std::optional<Step> translate_recurrence(const SCEVAddRecExpr& recurrence) {
    const SCEV* repeats = evolution_.getSymbolicMaxBackedgeTakenCount(recurrence.getLoop());
    if (!recurrence.isAffine() || isa<SCEVCouldNotCompute>(repeats) || bits_of(repeats) > 64) return std::nullopt;
    Step iterations = up_to(repeats);
    Step distance = emit(Operation::multiply, translate(recurrence.getOperand(1)), iterations);
    return emit(Operation::add, translate(recurrence.getStart()), distance);
  }

  std::optional<Step> translate_value(Value& value) {
    if (const auto* argument = dyn_cast<Argument>(&value)) {
      const Interface& interface = kernel_.interface;
      unsigned number = argument->getArgNo();
      if (number >= interface.parameter_count()) return emit(Operation::index, number - interface.parameter_count());
      // As a small negative number it keeps products narrow.
      return emit(Operation::as_signed, emit(Operation::value, Step(number - interface.arrays.size())), 0,
                  argument->getType()->getIntegerBitWidth());
    }
    auto* instruction = dyn_cast<Instruction>(&value);
    if (!instruction || !isa<SelectInst, PHINode, BinaryOperator>(instruction)) return std::nullopt;
    SmallVector<const SCEV*> operands;
    for (Value* operand : instruction->operands()) operands.push_back(evolution_.getSCEV(operand));
    switch (instruction->getOpcode()) {
      case Instruction::Select:
        for (unsigned side : {1, 2}) {
          IndexConditions conditions(evolution_, kernel_.interface.parameter_count());
          conditions.assume(*instruction->getOperand(0), side == 1);
          operands[side] = conditions.apply(operands[side]);
        }
        return guess(fold(Operation::either, ArrayRef(operands).drop_front()));
      case Instruction::PHI: return guess(fold(Operation::either, operands));
      case Instruction::SDiv: return fold(Operation::divide, operands, true);
      case Instruction::SRem: return fold(Operation::remainder, operands, true);
      default: return std::nullopt;
    }
  }

  const Kernel& kernel_;
  ScalarEvolution& evolution_;
  const DominatorTree& dominators_;
  std::vector<detail::footprint_step> steps_;
  DenseMap<const SCEV*, Step> known_;
  DenseSet<Step> guesses_;
  std::vector<AccessSite> sites_;
  DenseMap<std::pair<const SCEV*, std::int64_t>, std::size_t> site_of_;
  Step result_ = -1;
  unsigned depth_ = 0;
  bool is_unknown_ = false;
};

// False if the pointer may lead into any array.
bool find_arrays(const Value& pointer, const Kernel& kernel, SmallVectorImpl<const Argument*>& arrays) {
  SmallVector<const Value*, 2> objects;
  getUnderlyingObjects(&pointer, objects, nullptr, /*MaxLookup=*/0);
  for (const Value* object : objects) {
    if (isa<AllocaInst, Constant>(object) || object == kernel.record()) continue;
    if (!isa<Argument>(object)) return false;
    arrays.push_back(cast<Argument>(object));
  }
  return true;
}

// A launch may give an array only the memory that its footprint needs. Addresses outside that can equal another
// array's, and its first can wrap below zero.
void check_comparison(const ICmpInst& comparison, const Kernel& kernel, MutableArrayRef<FootprintBuilder> builders) {
  SmallVector<const Argument*, 2> arrays;
  for (const Value* operand : comparison.operands())
    if (operand->getType()->isPointerTy()) find_arrays(*operand, kernel, arrays);
  if (all_equal(arrays) && (comparison.isEquality() || none_of(comparison.operands(), IsaPred<Argument>))) return;
  for (const Argument* array : arrays) builders[array->getArgNo()].give_up(comparison);
}

bool add_accesses(Instruction& instruction, bool is_unconditional, const Kernel& kernel,
                  MutableArrayRef<FootprintBuilder> builders) {
  if (const auto* comparison = dyn_cast<ICmpInst>(&instruction); comparison && !kernel.interface.groups)
    check_comparison(*comparison, kernel, builders);
  for (const Access& access : accesses_of(instruction)) {
    SmallVector<const Argument*, 2> arrays;
    if (!find_arrays(*access.pointer->get(), kernel, arrays)) return false;
    for (const Argument* array : arrays) builders[array->getArgNo()].add(access, *array, is_unconditional);
  }
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (!call || isa<MemIntrinsic>(call) || call->doesNotAccessMemory()) return true;
  SmallVector<const Argument*, 2> passed;
  for (const Value* argument : call->args())
    if (argument->getType()->isPointerTy() && !find_arrays(*argument, kernel, passed)) return false;
  for (const Argument* array : passed) builders[array->getArgNo()].give_up(instruction);
  return true;
}

}  // namespace

void find_array_footprints(Kernel& kernel) {
  Interface& interface = kernel.interface;
  if (!interface.nested.empty()) return;
  Function& item = *kernel.item;
  // LLVM bounds a loop only if the calls in it return. An item that stops at a barrier touches less, not more.
  SmallVector<CallInst*> barriers = calls_of(Builtin::barrier, item);
  for (CallInst* barrier : barriers) barrier->addFnAttr(Attribute::WillReturn);
  auto restore = make_scope_exit([&] {
    for (CallInst* barrier : barriers) barrier->removeFnAttr(Attribute::WillReturn);
  });
  LoopAnalyses analyses(item);
  std::vector<FootprintBuilder> builders(interface.arrays.size(), FootprintBuilder(kernel, analyses));
  auto exits = to_vector(
      make_filter_range(make_pointer_range(item), [](BasicBlock* block) { return isa<ReturnInst>(block->back()); }));
  for (BasicBlock& block : item) {
    bool is_unconditional =
        all_of(exits, [&](BasicBlock* exit) { return analyses.dominators.dominates(&block, exit); });
    for (Instruction& instruction : block)
      if (!add_accesses(instruction, is_unconditional, kernel, builders))
        for (FootprintBuilder& builder : builders) builder.give_up(instruction);
  }
  for (auto [array, builder] : zip(interface.arrays, builders)) builder.describe(array);
}

}  // namespace lambent::compiler
